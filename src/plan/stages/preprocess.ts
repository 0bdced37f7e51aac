import { mapKeys } from "es-toolkit";
import type { Settings } from "../../model/settings.js";
import type { Path } from "../../spec/document.js";
import type { UserCode } from "../../user-code/user-code.js";
import type { Expander } from "../sweeps/expander.js";
import { expandUntypedSettings } from "../sweeps/untyped-settings.js";
import { mergeVariants, type Variant } from "../sweeps/variants.js";
import { findReferencedFunction, listPreprocessEntries, type PreprocessEntry } from "./references.js";

const NO_PREPROCESS: Variant<Settings> = { value: {}, columns: { preprocess: "none" } };

function expandEntry(expander: Expander, code: UserCode, { raw, path }: PreprocessEntry): Variant<Settings>[] {
  if (!raw) return [NO_PREPROCESS];
  const callee = findReferencedFunction(code, "preprocess", raw.apply);
  if (!callee) return [];
  const variants = addPreprocess(expander, code, { raw, path }, expandUntypedSettings(expander, callee, raw, path));
  return variants.map(({ value, columns }) => ({
    value: { $preprocess: { stage: callee.name, settings: value } },
    columns: {
      preprocess: String(raw.name ?? callee.exported),
      ...mapKeys(columns, (_, name) => `preprocess.${name}`),
    },
  }));
}

/** Crosses the variants of an entry's own settings with those of its `preprocess`, if it has one. */
export function addPreprocess(
  expander: Expander,
  code: UserCode,
  { raw, path }: { raw: Settings; path: Path },
  variants: Variant<Settings>[],
): Variant<Settings>[] {
  const entries = listPreprocessEntries(raw, path);
  if (entries.length === 0) return variants;
  const alternatives = entries.flatMap((entry) => expandEntry(expander, code, entry));
  expander.checkVariantCount(path, alternatives.length * variants.length);
  return alternatives.flatMap((alternative) => variants.map((variant) => mergeVariants(alternative, variant)));
}
