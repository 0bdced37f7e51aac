import { readFileSync } from "node:fs";
import { afterAll, describe, expect, test, vi } from "vitest";
import { expectClose } from "../testing/close.js";
import { createProbeMethod, evaluateProbe, evaluateTable, loadSpec } from "../testing/evaluation.js";
import { createSandbox } from "../testing/sandbox.js";

// The modules that were loaded earlier have the real registry, so they are loaded again.
vi.hoisted(() => vi.resetModules());
// The kind that docs/architecture.md shows is registered here, and nothing else is changed.
vi.mock("./registry.js", async (importOriginal) => {
  const { METRIC_KINDS, METRIC_KEYS } = await importOriginal();
  const { geometricMeanKind } = await import("../testing/geometric-mean-kind.js");
  return {
    METRIC_KINDS: [...METRIC_KINDS, geometricMeanKind],
    METRIC_KEYS: { ...METRIC_KEYS, ...geometricMeanKind.keys },
  };
});

// Test files share their modules, so the next file must load them again too.
afterAll(() => {
  vi.doUnmock("./registry.js");
  vi.resetModules();
});

const measure = "score_geometric_mean";
const registered = { geometric_means: ["score"] };
/** The geometric mean over an even number of replications is mode / n. */
const getScore = ({ mode, n, j }) => (mode / n) * (j % 2 === 0 ? 2 : 0.5);

describe("a newly registered kind of metric", () => {
  test("has rows in the summary", async () => {
    const { row } = await evaluateProbe(getScore, registered, { mode: 3 });
    expectClose(row(measure), { mean: 0.3, mcse: (0.3 * Math.LN2) / Math.sqrt(29), used: 30 });
  });

  test("has a slope", async () => {
    const { lines } = await evaluateProbe(getScore, { ...registered, n: [10, 100] }, { mode: 3 });
    expectClose(
      lines("slope").find((line) => line.measure === measure),
      { estimate: -1 },
    );
  });

  test("has paired contrasts", async () => {
    const contrasts = [{ measure, of: { mode: 3 }, minus: { mode: 1 } }];
    const { lines } = await evaluateProbe(getScore, { ...registered, contrasts }, { mode: [1, 3] });
    expectClose(lines("contrast")[0], { estimate: 0.2, se: (0.2 * Math.LN2) / Math.sqrt(29) });
  });

  test("can contradict a claim", async () => {
    const claims = [{ says: "It is large", measure, value: { above: 1 } }];
    const { lines } = await evaluateProbe(getScore, { ...registered, claims }, { mode: 3 });
    expect(lines("claim")[0].verdict).toBe("contradicted");
  });

  test("is restricted to the complete cases of its input", async () => {
    const spec = { ...registered, successes: "common", allow_failures: 0.5 };
    const { row } = await evaluateTable({ a: [1, 4, 99], b: [1, 1, Number.NaN] }, spec);
    expectClose(row(measure, { mode: "a" }), { mean: 2, used: 2, failed: 1, missing: 0 });
  });

  test("can be the target of a stopping rule", async () => {
    const replications = { least: 10, most: 1000, until: { [measure]: 0.03 } };
    const { row } = await evaluateProbe(getScore, { ...registered, replications }, { mode: 3 });
    // The standard error is about 0.3 log(2) / √(count − 1), and the checkpoints include 44 and 52.
    expect(row(measure).used).toBe(52);
  });

  test("reports an unknown measure at its key", async () => {
    await expect(evaluateProbe(getScore, { geometric_means: ["scor"] })).rejects.toThrow('Did you mean "score"');
  });

  test("rejects an aggregate input at its index", async () => {
    const spec = { geometric_means: ["rmse"] };
    const column = 1 + JSON.stringify(spec).indexOf('"rmse"');
    const study = { ...spec, replications: 2, n: 10, truth: 0, data: { model: "binary", f0: 0.5 } };
    const method = { ...createProbeMethod(), measures: {}, outputs: () => ({ estimate: 1 }) };
    await expect(loadSpec({ ...study, methods: [{ method: "probe", measures: "rmse" }] }, { method })).rejects.toThrow(
      `1:${column}: the aggregate measure rmse has no geometric mean`,
    );
  });

  test("cannot duplicate a row of an earlier kind", async () => {
    const study = { ...registered, derived: { [measure]: "score" }, replications: 2, n: 10 };
    const spec = { ...study, data: { model: "binary", f0: 0.5 }, methods: [{ method: "probe" }] };
    await expect(loadSpec(spec, { method: createProbeMethod(getScore) })).rejects.toThrow(
      `study.yaml:1:2: geometric_means defines a duplicate row of ${measure} at `,
    );
  });

  describe("in the commands", () => {
    const study = {
      replications: 5,
      n: 50,
      data: { model: "regression", h: "x" },
      methods: [{ method: "nested-tree", measures: "l1_error" }],
      geometric_means: ["l1_error"],
      figures: [],
      tables: [{ name: "errors", measure: "l1_error_geometric_mean" }],
    };

    test("is shown in tables", async () => {
      const sandbox = createSandbox({ "study.yaml": study });
      await sandbox.runCliOrThrow("run", "study.yaml", "--workers", 1);
      const { mean } = sandbox.readCsv("results/study/summary.csv").at(-1);
      expect(sandbox.read("results/study/tables/errors.md")).toContain(String(mean).slice(0, 3));
    });

    test("is compared with the baseline", async () => {
      const sandbox = createSandbox({ "study.yaml": study });
      await sandbox.runCliOrThrow("check", "study.yaml", "--update", "--workers", 1);
      sandbox.write("study.yaml", { ...study, seed: 2 });
      const { status, stdout } = await sandbox.runCli("check", "study.yaml", "--quick", "--workers", 1);
      expect(status).toBe(1);
      expect(stdout).toContain("l1_error_geometric_mean");
    });
  });
});

test("the manual shows the kind that is tested here", () => {
  const [manual, source] = ["../../docs/architecture.md", "../testing/geometric-mean-kind.ts"].map((path) =>
    readFileSync(new URL(path, import.meta.url), "utf8"),
  );
  expect(manual).toContain(source.slice(source.indexOf("function createGeometricMean")));
});
