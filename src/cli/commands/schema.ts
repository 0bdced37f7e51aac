import { createJsonSchema } from "../../plan/json-schema.js";
import { loadCatalog } from "../catalog.js";
import type { CommandContext } from "../context.js";
import { EXIT_SUCCESS } from "../exit-status.js";

export default async function runSchemaCommand(context: CommandContext, specFile?: string): Promise<number> {
  const catalog = await loadCatalog(context, specFile);
  context.terminal.log(JSON.stringify(createJsonSchema(catalog), null, 1));
  return EXIT_SUCCESS;
}
