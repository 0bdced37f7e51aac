/** A node of a formula's syntax tree. */
export type SyntaxNode =
  | { kind: "number"; value: number }
  | { kind: "name"; name: string }
  | { kind: "prefix"; operator: string; operand: SyntaxNode }
  | { kind: "infix"; operator: string; left: SyntaxNode; right: SyntaxNode }
  | { kind: "call"; name: string; operands: SyntaxNode[] };

export type ThrowError = (message: string) => never;

export const FORMULA_LIMITS = { length: 10_000, depth: 200, terms: 1_000_000 } as const;
export const DEPTH_LIMIT_MESSAGE = `the formula is nested deeper than the limit of ${FORMULA_LIMITS.depth} operations`;
/** The parser recurses once for an operation, and once for the parentheses around it. */
const MAX_RECURSION_DEPTH = 2 * FORMULA_LIMITS.depth + 2;

const EQUALITY_OPERATORS = ["==", "!="];
const ORDER_OPERATORS = ["<", "<=", ">", ">="];
const COMPARISON_OPERATORS = [...EQUALITY_OPERATORS, ...ORDER_OPERATORS];
const ARITHMETIC_OPERATORS = ["+", "-", "*", "/"];
/** The left-associative operators, in increasing precedence. Then come the prefixes, and last ^, so -x^2 is -(x^2). */
const PRECEDENCE_LEVELS = [["||"], ["&&"], EQUALITY_OPERATORS, ORDER_OPERATORS, ["+", "-"], ["*", "/"]];

const NUMBER_PATTERN = /(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?/;
const NAME_PATTERN = /[\p{L}_][\p{L}\p{N}_]*(?:\.[\p{L}_][\p{L}\p{N}_]*)*/u;
const TOKEN_PATTERN = new RegExp(
  `(${NUMBER_PATTERN.source})|(${NAME_PATTERN.source})|\\*\\*|[<>=!]=|&&|\\|\\||\\S`,
  "gu",
);

interface Token {
  kind: "number" | "name" | "symbol" | "end";
  text: string;
  /** The index of its first character in the formula. */
  offset: number;
}

function tokenize(text: string): Token[] {
  const tokens = Array.from(text.matchAll(TOKEN_PATTERN), (match): Token => {
    const [tokenText, number, name] = match;
    const kind = number ? "number" : name ? "name" : "symbol";
    return { kind, text: tokenText === "**" ? "^" : tokenText, offset: match.index };
  });
  return [...tokens, { kind: "end", text: "", offset: text.length }];
}

/** True for a comparison or a logical operation. */
function isCondition(node: SyntaxNode): boolean {
  return "operator" in node && node.operator !== "^" && !ARITHMETIC_OPERATORS.includes(node.operator);
}

/** A recursive-descent parser. Ambiguous text is an error, whose message shows the unambiguous forms. */
class Parser {
  private readonly tokens: Token[];
  private tokenIndex = 0;
  private recursionDepth = 0;

  constructor(
    private readonly text: string,
    private readonly throwError: ThrowError,
  ) {
    this.tokens = tokenize(text);
  }

  parse(): SyntaxNode {
    if (this.peek().kind === "end") this.throwError("the formula is empty.");
    const node = this.parseExpression();
    return this.peek().kind === "end" ? node : this.throwUnexpectedToken();
  }

  private peek(): Token {
    return this.tokens[this.tokenIndex];
  }

  /** Consumes and returns the next token's text if it is one of `symbols`. */
  private accept(...symbols: string[]): string | undefined {
    return symbols.includes(this.peek().text) ? this.tokens[this.tokenIndex++].text : undefined;
  }

  private expectClosingParenthesis(): void {
    if (!this.accept(")")) this.throwUnexpectedToken();
  }

  /** Parses operands that are joined by operators of precedence `level` or higher. */
  private parseExpression(level = 0): SyntaxNode {
    if (level === PRECEDENCE_LEVELS.length) return this.parseUnary();
    let left = this.parseExpression(level + 1);
    for (let operatorCount = 0; ; operatorCount++) {
      const operator = this.accept(...PRECEDENCE_LEVELS[level]);
      if (!operator) return left;
      if (operatorCount > 0 && COMPARISON_OPERATORS.includes(operator))
        this.throwError("comparisons do not chain. Write a < x && x < b.");
      left = { kind: "infix", operator, left, right: this.parseExpression(level + 1) };
    }
  }

  private parseUnary(): SyntaxNode {
    if (++this.recursionDepth > MAX_RECURSION_DEPTH) this.throwError(DEPTH_LIMIT_MESSAGE);
    const operator = this.accept("+", "-", "!");
    const node = operator ? this.parsePrefixOperation(operator) : this.parsePower();
    this.recursionDepth--;
    return node;
  }

  private parsePrefixOperation(operator: string): SyntaxNode {
    const operandOffset = this.peek().offset;
    const operand = this.parseUnary();
    const next = this.peek();
    const isOperatorNext = COMPARISON_OPERATORS.includes(next.text) || ARITHMETIC_OPERATORS.includes(next.text);
    // R parses !x > 1 as !(x > 1), and C parses it as (!x) > 1.
    if (operator === "!" && !isCondition(operand) && isOperatorNext) {
      const operandText = this.text.slice(operandOffset, next.offset).trim();
      this.throwError(
        `the operand of ! is ambiguous. Write !(${operandText} ${next.text} ...) or (!${operandText}) ${next.text} ...`,
      );
    }
    return { kind: "prefix", operator, operand };
  }

  private parsePower(): SyntaxNode {
    const base = this.parsePrimary();
    return this.accept("^") ? { kind: "infix", operator: "^", left: base, right: this.parseUnary() } : base;
  }

  private parsePrimary(): SyntaxNode {
    if (this.accept("(")) {
      const node = this.parseExpression();
      this.expectClosingParenthesis();
      return node;
    }
    const { kind, text } = this.peek();
    if (kind === "end") this.throwError("expected a number or a name, but the formula ends.");
    if (kind === "symbol") this.throwError(`expected a number or a name, but found ${text}`);
    this.tokenIndex++;
    if (kind === "number") return { kind, value: Number(text) };
    return this.accept("(") ? this.parseCall(text) : { kind: "name", name: text };
  }

  private parseCall(name: string): SyntaxNode {
    const operands = this.peek().text === ")" ? [] : [this.parseExpression()];
    let decimalCommaNumber: string | undefined;
    while (this.accept(",")) {
      decimalCommaNumber ??= this.findDecimalCommaNumber();
      operands.push(this.parseExpression());
    }
    // Only min and max are variadic. In any other call, a decimal comma causes an error about the argument count.
    if (decimalCommaNumber && ["min", "max"].includes(name) && operands.length > 2)
      this.throwError(
        `${decimalCommaNumber} looks like one number. Use a decimal point, or put a space after the comma.`,
      );
    this.expectClosingParenthesis();
    return { kind: "call", name, operands };
  }

  /** Returns text such as 0,5 if the last comma directly joins two arguments that are integer literals. */
  private findDecimalCommaNumber(): string | undefined {
    const commaOffset = this.tokens[this.tokenIndex - 1].offset;
    const integerPart = /[(,]\s*-?(\d+)$/.exec(this.text.slice(0, commaOffset))?.[1];
    const fractionalPart = /^,(\d+)\s*[),]/.exec(this.text.slice(commaOffset))?.[1];
    return integerPart && fractionalPart && `${integerPart},${fractionalPart}`;
  }

  /** Throws for a token that follows a complete operand, but is not an operator. */
  private throwUnexpectedToken(): never {
    const { kind, text } = this.peek();
    const previousText = this.tokens[this.tokenIndex - 1].text;
    const yamlAdvice = "Inside [ ] or { }, put quotes around a formula that has a comma.";
    if (kind === "end") return this.throwError(`a ) is missing. ${yamlAdvice}`);
    if (text === ")") return this.throwError(`a ) has no matching (. ${yamlAdvice}`);
    if (text === ",") return this.throwError("found a comma outside a function call. Write decimals with a point.");
    if (kind === "symbol" && text !== "(")
      return this.throwError(`${text} is not an operator. Use + - * / ^, comparisons, && and ||, or mod(a, b).`);
    return this.throwError(
      `an operator is missing between ${previousText} and ${text}. Write * for a product, or a comma between arguments.`,
    );
  }
}

export function parseSyntaxTree(text: string, throwError: ThrowError): SyntaxNode {
  if (text.length > FORMULA_LIMITS.length)
    throwError(`the formula has ${text.length} characters, past the limit of ${FORMULA_LIMITS.length}`);
  return new Parser(text.replaceAll("−", "-"), throwError).parse();
}
