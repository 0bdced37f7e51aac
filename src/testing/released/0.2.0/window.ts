import { defineMethod, growTree, z } from "plim";

export default defineMethod({
  name: "window",
  settings: z.object({ width: z.number().positive() }),
  start:
    ({ sample, truth, random }) =>
    ({ width }, n) => {
      const { columns, y } = sample(n);
      const at = 0.3 + width * random("point", width, n)();
      return growTree({ columns, y }, { k: 2 }).predict([at]) - truth.mean([at]);
    },
  measures: { squared_error: { value: (error) => error * error } },
});
