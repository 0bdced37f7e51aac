import { computeFingerprint } from "../../util/canonical.js";
import { ABSENT } from "./dependency.js";

/** A top-level statement of a script, or of a file that it sources or imports. */
export interface Statement {
  /**
   * A `function` counts only if it is seen to run. A `decorated` one may cache or compile what it calls, so all that it
   * names counts with it. An `alias` is an import or an export, and an `inert` statement bears on no value.
   */
  kind: "function" | "decorated" | "alias" | "value" | "inert";
  defines: string[];
  /** The names that it may read. In R, those that it did read as it ran. */
  references: string[];
  /** In R, every name in its code. They count only where nothing was observed. */
  mentions?: string[];
  /** Of its code, without comments and layout. */
  hash: string;
  /** The parts of its string literals that look like file names. */
  fileNames: string[];
  /** True if it may hold or fill a cache, through which one call's work reaches later calls. */
  isStateful?: boolean;
}

/** Code that names one of these can reach a constant by a built name. */
const REFLECTIVE_NAMES = ["eval", "exec", "getattr", "globals", "vars"];
const STRING_LITERAL = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`/g;
const FILE_NAME = /^[^\0\n]{0,250}[\w-]\.\w{1,10}$/;

const WRITING_CODE = /\b(cat|sink|dump|save\w*|f?write[\w.]*|append\w*|to_csv)\(|\bopen\(.*["'][wa]b?["']/;
const OUTPUT_FILE = /\.(log|pdf|png|svg)$/;
const STATEFUL_CODE = /<<-|\b(assign|new\.env|local|memoi[sz]e)\(|\b(global|nonlocal) \w|\w=(\{\}|\[\])[,)]/;
const EMPTY_CONTAINER =
  /(^\s*|^var )\w+( = (\{\}|\[\]|None|null|\w*([dD]ict|set|list)\(\w*\))|;)|\bnew (Weak)?(Map|Set)\(\)/m;

/** The file names in some text: all of it, and each word of a command or a query. */
export function findFileNames(text: string): string[] {
  return [...new Set([text, ...text.split(/[\s'"<>=;|&,()\\]+/)])].filter((part) => FILE_NAME.test(part));
}

/** The files that code may read. One that a line seems to write would change in the cells that run that line. */
export function findFileNamesInCode(code: string): string[] {
  const lines = code.split("\n").filter((line) => !WRITING_CODE.test(line));
  const literals = lines.join("\n").match(STRING_LITERAL) ?? [];
  return literals.flatMap((literal) => findFileNames(literal.slice(1, -1))).filter((name) => !OUTPUT_FILE.test(name));
}

/** Whether a statement assigns outside its own function, or makes an empty container that outlives a call. */
export function isStatefulCode(code: string, kind: Statement["kind"]): boolean {
  return STATEFUL_CODE.test(code) || (kind === "value" && EMPTY_CONTAINER.test(code));
}

/** A script's definitions, and how they refer to each other. */
export class DefinitionGraph {
  /** The statements that define nothing. They ran before every call, and may have changed anything. */
  readonly topLevel: Statement[];
  private readonly byName = new Map<string, Statement[]>();
  private readonly usedAtLoad: ReadonlySet<string>;

  constructor(statements: readonly Statement[], usedAtLoad: readonly string[]) {
    const effective = statements.filter(({ kind }) => kind !== "inert");
    this.topLevel = effective.filter(({ defines }) => defines.length === 0);
    for (const statement of effective)
      for (const name of statement.defines) this.byName.getOrInsertComputed(name, () => []).push(statement);
    this.usedAtLoad = new Set(usedAtLoad);
  }

  listNames(): string[] {
    return [...this.byName.keys()];
  }

  getStatements(name: string): readonly Statement[] {
    return this.byName.get(name) ?? [];
  }

  getHash(name: string): string {
    const statements = this.byName.get(name);
    return statements ? computeFingerprint(statements.map(({ hash }) => hash)) : ABSENT;
  }

  getTopLevelHash(): string {
    return computeFingerprint(this.topLevel.map(({ hash }) => hash));
  }

  /** The definitions that a call depends on, given those that it was seen to use. */
  findDependencies(observed: readonly string[], isUnobserved: boolean): string[] {
    /** By name: true if everything that the definition names counts, and false if functions count only when seen. */
    const reached = new Map<string, boolean>();
    const pending = this.topLevel.map((statement) => ({ statement, followsAll: isUnobserved }));
    const addName = (name: string, followsAll: boolean): void => {
      if (!this.byName.has(name) || (reached.has(name) && (reached.get(name) || !followsAll))) return;
      reached.set(name, followsAll);
      for (const statement of this.getStatements(name))
        pending.push({ statement, followsAll: followsAll || statement.kind === "decorated" });
    };
    for (const name of observed) addName(name, isUnobserved);
    for (const { statement, followsAll } of pending) {
      const { mentions = [] } = statement;
      const references = followsAll ? [...statement.references, ...mentions] : statement.references;
      const isReflective = !statement.mentions && references.some((name) => REFLECTIVE_NAMES.includes(name));
      for (const name of isReflective ? this.byName.keys() : references) {
        if (followsAll || this.usedAtLoad.has(name) || !this.isPlainFunction(name)) addName(name, followsAll);
      }
    }
    return [...reached.keys()];
  }

  private isPlainFunction(name: string): boolean {
    const kinds = this.getStatements(name).map(({ kind }) => kind);
    return kinds.includes("function") && kinds.every((kind) => kind === "function" || kind === "alias");
  }
}
