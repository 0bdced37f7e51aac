import type { Growth } from "../../fit/table-tree.js";
import { fitTree } from "../../fit/tree.js";
import type { CommandContext } from "../context.js";
import { type FitFlags, runFit } from "./fit.js";

interface TreeFlags extends FitFlags {
  x?: string[];
  categories?: string[];
  k?: string;
  q?: number;
  growth?: Growth;
  keepOrder?: boolean;
}

/** Column names are given as several arguments, or as one with commas. */
function splitNames(names: string[] | undefined): string[] | undefined {
  return names?.length === 1 ? names[0].split(",") : names;
}

export default function runFitTreeCommand(context: CommandContext, path: string, flags: TreeFlags): Promise<number> {
  const { k, q, growth, seed, keepOrder = false } = flags;
  const selection = {
    x: splitNames(flags.x),
    categories: splitNames(flags.categories),
    allowsCategory: { x: true, y: false },
  };
  return runFit(context, path, selection, flags, (data) => fitTree(data, { k, q, growth, seed, keepOrder }));
}
