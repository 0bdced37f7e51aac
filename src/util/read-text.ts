import { readFileSync, statSync } from "node:fs";
import { getErrorMessage, InputError } from "./errors.js";

/** Reads a UTF-8 file of at most `maxBytes` bytes. Every failure is an InputError that names the file. */
export function readText(file: string, maxBytes: number): string {
  try {
    const { size } = statSync(file);
    if (size > maxBytes) throw new Error(`the file has ${size} bytes, past the limit of ${maxBytes}`);
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    const messageByCode: Record<string, string> = {
      ENOENT: "there is no such file",
      ERR_ENCODING_INVALID_ENCODED_DATA: "the file is not UTF-8 text; save it as UTF-8",
    };
    throw new InputError(
      `${file}: ${messageByCode[(error as NodeJS.ErrnoException).code ?? ""] ?? getErrorMessage(error)}`,
    );
  }
}
