import { describe, expect, test } from "vitest";
import { createProject, runOnce, selectValues } from "../testing/user-studies/project.js";

const SCRIPT = `export const generate = ({ n, scale }) => ({ y: [n * scale] });
export const draw = ({ tuning, random }) => ({ estimate: random(), tuning });
`;

describe("a function's stream", () => {
  const getReplications = runOnce(() => {
    const methods = ["first", "second"].map((name) => ({ name, estimate: "study.ts#draw", tuning: [1, 2] }));
    const data = { generate: "study.ts#generate", scale: [1, 2] };
    const project = createProject({ "study.ts": SCRIPT }, { data, methods });
    project.run();
    return project.readReplications();
  });
  const getDraws = (overrides = {}) =>
    selectValues(getReplications(), { method: "first", tuning: 1, scale: 1, ...overrides });

  test("is the same for each of its settings", () => {
    expect(getDraws({ tuning: 2 })).toEqual(getDraws());
  });

  test("depends on the method's name", () => {
    expect(getDraws({ method: "second" })).not.toEqual(getDraws());
  });

  test("depends on the data setting", () => {
    expect(getDraws({ scale: 2 })).not.toEqual(getDraws());
  });
});
