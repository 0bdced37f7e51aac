// Reads tasks as JSON from standard input, and prints the value of each. The tests run it as a separate process.
import { readFileSync } from "node:fs";
import { TaskExecutor } from "../../execution/task-executor.js";
import { Catalog } from "../../plan/catalog.js";

const values = [];
for (const task of JSON.parse(readFileSync(0, "utf8"))) {
  const [batch] = await new TaskExecutor(new Catalog()).run(task);
  values.push(Object.is(batch.values[0], -0) ? "-0" : String(batch.values[0]));
}
console.log(JSON.stringify(values));
