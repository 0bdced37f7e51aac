import { binary } from "./binary.js";
import { holder } from "./holder.js";
import type { DataModel, FunctionFamily } from "./model.js";
import { prior } from "./prior.js";
import { regression } from "./regression.js";

export const MODELS: readonly DataModel[] = [binary, regression];
export const FUNCTIONS: readonly FunctionFamily[] = [holder, prior];
