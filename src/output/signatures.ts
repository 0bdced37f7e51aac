import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { isRegularFile } from "./file-index.js";
import { MANIFEST_FILE, readManifest } from "./manifest.js";

// A study's directory in a clone or a copy can lack the file index. plim's files are then recognised by their first
// bytes. Each pattern must match the output of every released version.

const PREFIX_BYTES = 1 << 16;

const SIGNATURES: [name: RegExp, prefix: RegExp][] = [
  [/^summary\.csv$/, /^[^\n]*,measure,mean,mcse,sd,median,q05,/],
  [/^analysis\.csv$/, /^kind,claim,[^\n]*,measure,detail,statistic,/],
  [/^replications\.csv$/, /^[^\n]*,method,([^\n]*,)?replication,measure,value\r?\n/],
  [/^failures\.csv$/, /^[^\n]*,measure,cause,failed,replay\r?\n/],
  [/^warnings\.csv$/, /^[^\n]*,cause,warned,replay\r?\n/],
  [/^timings\.csv$/, /^cell,replications,seconds,/],
  [/^fits\.json$/, /^\{"\[\[\\"/],
  [/^report\.html$/, /^<!doctype html>\r?\n<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content=/],
  [/^numbers\.tex$/, /^% Written by plim/],
  [/^(figures|timings)\/.*\.svg$/, /^<svg xmlns="[^>]* class="marks" /],
  [/^(figures|timings)\/.*\.vl\.json$/, /^\{\r?\n "\$schema": "https:\/\/vega\.github\.io\/schema\/vega-lite/],
  [/^tables\/.*\.tex$/, /^(% Written by plim|\\begin\{tabular\}\{[lr]+\}\r?\n\\toprule)/],
  [/^tables\/.*\.md$/, /^[^\n]*\r?\n\r?\n\| [^\n]*\n\|( :-- \|| --: \|)+\r?\n/],
];

/** Returns the first bytes of a file as text, or "" if `path` is not a regular file. */
export function readPrefix(path: string, byteCount: number = PREFIX_BYTES): string {
  if (!isRegularFile(path)) return "";
  using cleanup = new DisposableStack();
  const descriptor = cleanup.adopt(openSync(path, "r"), closeSync);
  const buffer = Buffer.alloc(byteCount);
  return buffer.toString("utf8", 0, readSync(descriptor, buffer));
}

/** True if `file` starts as plim's file of that name does. A figure's other formats are judged by its SVG. */
export function hasPlimSignature(directory: string, file: string): boolean {
  if (file === MANIFEST_FILE) return readManifest(directory) !== undefined;
  const signedFile = file.replace(/^((?:figures|timings)\/[^.]*)(\.art)?\.(png|pdf|tex)$/, "$1.svg");
  return SIGNATURES.some(
    ([name, prefix]) => name.test(signedFile) && prefix.test(readPrefix(join(directory, signedFile))),
  );
}
