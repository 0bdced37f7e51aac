import { basename } from "node:path";
import { stringify } from "yaml";
import type { Settings } from "../../model/settings.js";
import { getSpecText, type Manifest } from "../../output/manifest.js";
import { reportKeys } from "../../spec/schema/report-keys.js";
import { build } from "../../util/build-info.js";
import { toCanonicalJson } from "../../util/canonical.js";
import { formatCommandLine } from "../../util/shell.js";
import type { ReportInput } from "../input.js";
import { type Markup, markup } from "../markup.js";

const MAX_SCENARIO_LINES = 50;

export function renderDownloadLink(file: string, type: string, content: string, label: string): Markup {
  const url = `data:${type};charset=utf-8;base64,${Buffer.from(content).toString("base64")}`;
  return markup`<a class="button" download="${basename(file)}" href="${url}">${label}</a>`;
}

/** The listing shows at most `maxLines` lines. The link saves the whole file. */
function renderListing(file: string, text: string, maxLines = Infinity): Markup {
  const lines = text.trimEnd().split("\n");
  const omittedCount = lines.length - maxLines;
  const shownText =
    omittedCount > 0
      ? `${lines.slice(0, maxLines).join("\n")}\n… ${omittedCount} more lines are in the saved file`
      : text;
  return markup`<h3>${file} ${renderDownloadLink(file, "text/plain", text, "Save")}</h3><pre>\n${shownText}</pre>\n`;
}

/** Renders the current `figures`, `tables` and `numbers` keys if they differ from those of the spec that was run. */
function renderChangedReportKeys(spec: unknown, manifest: Manifest): Markup | false {
  const [currentKeys, recordedKeys] = [spec, manifest.spec].map((settings) =>
    Object.fromEntries(Object.keys(reportKeys).map((key) => [key, (settings as Settings)[key]])),
  );
  return (
    toCanonicalJson(currentKeys) !== toCanonicalJson(recordedKeys) &&
    markup`<p>plim report made this page after the run, with these keys instead of those in the spec above:</p><pre>${stringify(currentKeys)}</pre>`
  );
}

export function renderReproduction({ spec, manifest }: Pick<ReportInput, "spec" | "manifest">): Markup {
  const file = basename(spec.file);
  if (!manifest) {
    return markup`<p>These results have no manifest.json, so the spec, seed and versions that produced them are unknown.
Below is the spec as it was when plim ${build.version} made this page.</p>${renderListing(file, spec.text)}`;
  }
  const { version, commit, node, seed, replications, sources = [], software = {} } = manifest;
  const versions = [
    `Node ${node}`,
    ...Object.entries(software)
      .map((nameAndVersion) => nameAndVersion.join(" "))
      .sort(),
  ];
  const command = ["plim", "run", file, `--seed=${seed}`, ...(replications ? [`--replications=${replications}`] : [])];
  const listings = sources.map((source) =>
    renderListing(source.file, source.text, source.file === manifest.scenarioFile ? MAX_SCENARIO_LINES : Infinity),
  );
  return markup`<p>Made by plim ${version}${commit && ` (commit ${commit})`} with seed ${seed}, on ${versions.join(", ")}.
To rerun the study, save each file below at the path in its heading, and run:</p>
<pre>${formatCommandLine(command)}</pre>
${renderListing(file, getSpecText(manifest))}${renderChangedReportKeys(spec.value, manifest)}${listings}`;
}
