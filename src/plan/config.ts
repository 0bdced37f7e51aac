import { z } from "zod";
import { METRIC_KEYS } from "../metrics/registry.js";
import { generalKeys } from "../spec/schema/config.js";
import { outputKeys } from "../spec/schema/output-keys.js";
import { reportKeys } from "../spec/schema/report-keys.js";
import { claimKeys } from "./claims.js";

/** The keys of a spec that do not sweep: the general ones, and those of the kinds of metric. */
export const configSchema = z.strictObject({
  ...generalKeys,
  ...METRIC_KEYS,
  ...claimKeys,
  ...outputKeys,
  ...reportKeys,
});
export type StudyConfig = z.output<typeof configSchema>;
