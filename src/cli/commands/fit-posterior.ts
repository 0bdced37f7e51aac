import { fitPosterior } from "../../fit/posterior.js";
import { Expander } from "../../plan/sweeps/expander.js";
import { type Nu, regularNuSchema } from "../../posterior/priors/nu.js";
import { SpecDocument } from "../../spec/document.js";
import { introspectSetting } from "../../spec/schema/introspect.js";
import type { CommandContext } from "../context.js";
import { type FitFlags, runFit } from "./fit.js";

function parseNu(text: string): Nu {
  const document = new SpecDocument("--nu", text);
  const [variant] = new Expander(document, new Map(), { params: {} }, false).expandValue(
    introspectSetting(regularNuSchema),
    document.value,
    {
      path: [],
      name: "nu",
    },
  );
  if (!variant) document.addError([], 'Write it as in a spec, such as --nu "{ family: geometric, mean: 5 }"');
  document.throwIfErrors();
  return variant.value as Nu;
}

export default function runFitPosteriorCommand(
  context: CommandContext,
  path: string,
  flags: FitFlags & { x: string; nu: string; ranks?: boolean; draws: number; trials?: string; success?: string },
): Promise<number> {
  const { x, draws, seed, ranks = false, trials, success } = flags;
  const nu = parseNu(flags.nu);
  const selection = { x: [x], trials, allowsCategory: { x: false, y: trials === undefined } };
  return runFit(context, path, selection, flags, (data) => fitPosterior(data, { nu, ranks, draws, seed, success }));
}
