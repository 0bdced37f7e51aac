import { describe, expect, test } from "vitest";
import { createProject, expectAllCloseTo, runOnce } from "../testing/user-studies/project.js";

const FILES = {
  "study.R": "get_level_in_R <- function(data, confidence = 0.95) list(estimate = confidence)\n",
  "study.ts": "export const get_level_in_TypeScript = ({ confidence = 0.95 }) => ({ estimate: confidence });\n",
  "study.py": `from dataclasses import dataclass
import numpy as np
import pandas as pd

@dataclass
class Fit:
    estimate: float
    se: float

def generate(n):
    return {"y": np.arange(n) + 1.0}

def get_level_in_Python(data, confidence=0.95):
    return {"estimate": confidence}

def return_masked(data):
    return {"estimate": np.ma.masked_greater(data["y"], 0).mean()}

def return_dataclass(data):
    return Fit(estimate=data["y"].mean(), se=1.0)

def return_series(data):
    return pd.Series({"estimate": data["y"].mean()})

def return_series_as_value(data):
    return {"estimate": pd.DataFrame(data).mean()}
`,
};
const DATA = { generate: "study.py#generate" };

describe("the top-level confidence", () => {
  const references = ["study.R#get_level_in_R", "study.py#get_level_in_Python", "study.ts#get_level_in_TypeScript"];

  test("reaches a function that names it, in every language", () => {
    const project = createProject(FILES, { confidence: 0.8, data: DATA, methods: [{ estimate: references }] });
    project.run();
    expect(project.readValues()).toEqual(Array(18).fill(0.8));
  });

  test("recomputes a function that names it when it changes", () => {
    const data = { model: "binary", f0: 0.5 };
    const project = createProject(FILES, { confidence: 0.8, data, methods: [{ estimate: references[2] }] });
    project.run();
    project.writeSpec({ confidence: 0.9 });
    project.run();
    expectAllCloseTo(project.readValues(), 0.9);
  });
});

describe("a Python method's result", () => {
  const READABLE = ["return_dataclass", "return_series", "return_series_as_value"];
  const getSummary = runOnce(() => {
    const methods = ["return_masked", ...READABLE].map((name) => ({ estimate: `study.py#${name}` }));
    const project = createProject(FILES, { data: DATA, methods, allow_failures: 1 });
    project.tryRun();
    return project.readCsv("results/study/summary.csv");
  });

  test("fails if the estimate is np.ma.masked", () => {
    expect(getSummary()).toContainEqual(expect.objectContaining({ method: "return_masked", used: 0, failed: 6 }));
  });

  test.for(READABLE)("is read from %s", (method) => {
    expect(getSummary()).toContainEqual(expect.objectContaining({ method, mean: 2.5, failed: 0 }));
  });
});
