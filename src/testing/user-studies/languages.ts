// The syntax that generated scripts need, for each language that a user's function may be written in.

export interface FunctionSource {
  name: string;
  parameters: string[];
  statements?: string[];
  /** The expressions of the returned list, dict or object, by name. */
  fields: Record<string, string>;
}

export interface Language {
  name: "R" | "Python" | "TypeScript";
  extension: string;
  /** The imports that generated expressions rely on. */
  header: string;
  /** The parameters through which a function receives plim's generator. */
  randomParameters: string[];
  /** An expression for one uniform draw from plim's stream. */
  uniform: string;
  /** An expression for the first element of the column `y` of `data`. */
  firstObservation: string;
  defineFunction(source: FunctionSource): string;
  /** A function with no parameters that returns `expression`. */
  defineHelper(name: string, expression: string | number): string;
  defineConstant(name: string, expression: string | number): string;
  formatConditional(condition: string, whenTrue: string, whenFalse: string): string;
  formatVector(elements: string[]): string;
  formatComment(text: string): string;
  /** An expression for an element of a list, dict or object. It can be assigned to. */
  formatField(object: string, name: string): string;
  /** A statement that appends a line to the file calls.log. */
  formatLogStatement(line: string): string;
  formatErrorStatement(condition: string, message: string): string;
}

function indentLines(statements: string[], indentation: string): string {
  return statements.join("\n").replace(/^/gm, indentation);
}

function formatFields(fields: Record<string, string>, separator: string): string {
  return Object.entries(fields)
    .map(([name, expression]) => `"${name}"${separator}${expression}`)
    .join(", ");
}

export const R: Language = {
  name: "R",
  extension: "R",
  header: "",
  randomParameters: [],
  uniform: "runif(1)",
  firstObservation: "data$y[1]",
  defineFunction({ name, parameters, statements = [], fields }) {
    const body = indentLines([...statements, `list(${formatFields(fields, " = ")})`], "  ");
    return `${name} <- function(${parameters.join(", ")}) {\n${body}\n}`;
  },
  defineHelper: (name, expression) => `${name} <- function() ${expression}`,
  defineConstant: (name, expression) => `${name} <- ${expression}`,
  formatConditional: (condition, whenTrue, whenFalse) => `(if (${condition}) ${whenTrue} else ${whenFalse})`,
  formatVector: (elements) => `c(${elements.join(", ")})`,
  formatComment: (text) => `# ${text}`,
  formatField: (object, name) => `${object}$${name}`,
  formatLogStatement: (line) => `cat("${line}\\n", file = "calls.log", append = TRUE)`,
  formatErrorStatement: (condition, message) => `if (${condition}) stop("${message}")`,
};

export const PYTHON: Language = {
  name: "Python",
  extension: "py",
  header: "import os\nimport random\nimport warnings\nimport numpy as np",
  randomParameters: ["rng"],
  uniform: "rng.random()",
  firstObservation: 'data["y"][0]',
  defineFunction({ name, parameters, statements = [], fields }) {
    const body = indentLines([...statements, `return {${formatFields(fields, ": ")}}`], "    ");
    return `def ${name}(${parameters.join(", ")}):\n${body}`;
  },
  defineHelper: (name, expression) => `def ${name}():\n    return ${expression}`,
  defineConstant: (name, expression) => `${name} = ${expression}`,
  formatConditional: (condition, whenTrue, whenFalse) => `(${whenTrue} if ${condition} else ${whenFalse})`,
  formatVector: (elements) => `np.array([${elements.join(", ")}])`,
  formatComment: (text) => `# ${text}`,
  formatField: (object, name) => `${object}["${name}"]`,
  formatLogStatement: (line) => `print("${line}", file=open("calls.log", "a"), flush=True)`,
  formatErrorStatement: (condition, message) => `if ${condition}: raise ValueError("${message}")`,
};

export const TYPESCRIPT: Language = {
  name: "TypeScript",
  extension: "ts",
  header: 'import * as fs from "node:fs";\nimport { stream } from "plim";',
  randomParameters: ["random"],
  uniform: "random()",
  firstObservation: "data.y[0]",
  defineFunction({ name, parameters, statements = [], fields }) {
    const body = indentLines([...statements, `return { ${formatFields(fields, ": ")} };`], "  ");
    return `export function ${name}({ ${parameters.join(", ")} }) {\n${body}\n}`;
  },
  defineHelper: (name, expression) => `export function ${name}() {\n  return ${expression};\n}`,
  defineConstant: (name, expression) => `const ${name} = ${expression};`,
  formatConditional: (condition, whenTrue, whenFalse) => `(${condition} ? ${whenTrue} : ${whenFalse})`,
  formatVector: (elements) => `[${elements.join(", ")}]`,
  formatComment: (text) => `// ${text}`,
  formatField: (object, name) => `${object}.${name}`,
  formatLogStatement: (line) => `fs.appendFileSync("calls.log", "${line}\\n");`,
  formatErrorStatement: (condition, message) => `if (${condition}) throw new Error("${message}");`,
};

export function formatScript(language: Language, ...parts: (string | undefined)[]): string {
  return `${[language.header, ...parts].filter(Boolean).join("\n\n")}\n`;
}

/** The function `generate`, whose column `y` holds two uniform draws. */
export function defineUniformGenerator(language: Language): string {
  const { randomParameters, uniform } = language;
  const fields = { y: language.formatVector([uniform, uniform]) };
  return language.defineFunction({ name: "generate", parameters: ["n", ...randomParameters], fields });
}

/** The method `get_first`, whose estimate is the first observation. */
export function defineFirstObservationMethod(language: Language): string {
  const fields = { estimate: language.firstObservation };
  return language.defineFunction({ name: "get_first", parameters: ["data"], fields });
}
