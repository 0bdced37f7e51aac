import { createInterface } from "node:readline";
import { z } from "zod";
import { getErrorMessage, InputError } from "../../util/errors.js";

const optionValueSchema = z.union([z.string(), z.number(), z.boolean(), z.array(z.string()), z.null()]);

const commonShape = {
  /** The file that receives the numbers of the tables. Without it they are written as JSON. */
  binaryFile: z.string().optional(),
  /** True treats the end of standard input as an interrupt. */
  interruptOnClose: z.boolean().default(false),
};

const studyRequestSchema = z.strictObject({
  ...commonShape,
  command: z.enum(["run", "check", "replay"]),
  spec: z.union([z.string(), z.record(z.string(), z.unknown())], { error: "must be a path or an object" }),
  name: z
    .string()
    .regex(/^[^./\\\0][^/\\\0]*$/, "must be a file name that does not start with a dot")
    .optional(),
  scripts: z.record(z.string().regex(/\.(R|py)$/), z.string()).default({}),
  options: z.record(z.string(), optionValueSchema).default({}),
  /** For `replay`: the format and the file to write, and the function whose call is saved. */
  language: z.enum(["R", "Python"]).optional(),
  file: z.string().optional(),
  stage: z.enum(["setup", "generate", "truth", "preprocess", "method"]).default("method"),
});

const readRequestSchema = z.strictObject({ ...commonShape, command: z.literal("read"), directory: z.string() });

const requestSchema = z.discriminatedUnion("command", [studyRequestSchema, readRequestSchema]);

export type StudyRequest = z.output<typeof studyRequestSchema>;
export type ApiRequest = z.output<typeof requestSchema>;

/** A whole number that the request spells with a decimal point, as in 5.0. A Python function receives it as a float. */
export class WholeFloat {
  constructor(readonly value: number) {}
}

function preserveWholeFloats(_key: string, value: unknown, context?: { source?: string }): unknown {
  return Number.isInteger(value) && /^-?\d+\.\d+$/.test(context?.source ?? "")
    ? new WholeFloat(value as number)
    : value;
}

function parseRequest(text: string): ApiRequest {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new InputError(`the request on standard input is not valid JSON: ${getErrorMessage(error)}`);
  }
  const { data: request, error } = requestSchema.safeParse(value);
  if (!request)
    throw new InputError(
      error.issues.map(({ path, message }) => `${path.join(".") || "request"}: ${message}`).join("\n"),
    );
  if (request.command === "read" || typeof request.spec === "string") return request;
  return { ...request, spec: JSON.parse(text, preserveWholeFloats).spec };
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Reads a request from `input`, and holds `input` open until it is disposed of. */
export class RequestReader implements Disposable {
  private readonly closed = new AbortController();
  private readonly text = Promise.withResolvers<string>();
  private readonly lineReader;

  constructor(input: NodeJS.ReadableStream) {
    const lines: string[] = [];
    this.lineReader = createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY });
    // A request on one line is complete without the end of the input.
    this.lineReader.on("line", (line) => {
      if (lines.push(line) === 1 && isJson(line)) this.text.resolve(line);
    });
    this.lineReader.on("close", () => {
      this.text.resolve(lines.join("\n"));
      this.closed.abort();
    });
  }

  /** Aborts at the end of the input. */
  get closeSignal(): AbortSignal {
    return this.closed.signal;
  }

  async read(): Promise<ApiRequest> {
    return parseRequest(await this.text.promise);
  }

  [Symbol.dispose](): void {
    this.lineReader.close();
  }
}
