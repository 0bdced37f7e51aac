import { z } from "zod";
import type { StoppingRule } from "../../model/cell.js";
import { LIMITS } from "../limits.js";
import { createShorthandUnion } from "./introspect.js";

// A stopping rule adds replications until a cell reaches a target Monte Carlo standard error, or its claims are decided.

const replicationCountSchema = z.int().min(3).max(LIMITS.replications);

export const stoppingSchema = z
  .strictObject({
    least: replicationCountSchema.default(20),
    most: replicationCountSchema,
    until: createShorthandUnion(z.enum(["decided"]), z.record(z.string(), z.number().positive())).describe(
      "decided, or the Monte Carlo standard error to reach for each measure named",
    ),
  })
  .refine(({ least, most }) => least <= most, {
    error: ({ input }) => {
      const { least, most } = input as { least: number; most: number };
      return `least (${least}) must not be above most (${most})`;
    },
  });

/** The ratio of consecutive checkpoints. Each interim analysis widens the claims' confidence intervals, so `decided` has fewer. */
const CHECKPOINT_RATIOS = { precise: 1.2, decided: 1.4 };

/** The replication counts at which the rule is evaluated. Raising `most` keeps every checkpoint but the last. */
export function getCheckpoints({ least, most, until }: StoppingRule): number[] {
  const ratio = until === "decided" ? CHECKPOINT_RATIOS.decided : CHECKPOINT_RATIOS.precise;
  const checkpoints: number[] = [];
  for (let count = least; count < most; count = Math.max(count + 1, Math.floor(count * ratio))) checkpoints.push(count);
  return [...checkpoints, most];
}
