import { createSandbox } from "./sandbox.js";

/** qt(0.975, 3) and qnorm(0.975) in R. */
export const T_QUANTILE = 3.182446305283708;
export const NORMAL_QUANTILE = 1.959963984540054;

/**
 * A sandbox whose study.yaml has one method, `fit`. `outputs` is the expression that it returns. That may name `y`, four
 * normal values around `theta`; their mean `estimate`, its `se`, and the t limits `lower` and `upper`; and `setting`.
 */
export function createOutputStudy(outputs, spec = {}, entry = {}) {
  const code = `
export const generate = ({ n, random, theta }) => ({ y: Array.from({ length: n }, () => theta + random.normal()) });
export function fit({ data: { y }, setting }) {
  const estimate = y.reduce((sum, value) => sum + value) / 4;
  const se = Math.sqrt(y.reduce((sum, value) => sum + (value - estimate) ** 2, 0) / 12);
  const [lower, upper] = [estimate - ${T_QUANTILE} * se, estimate + ${T_QUANTILE} * se];
  return ${outputs};
}
export const probe = ({ data: { y } }) => ({ y0: y[0], y1: y[1], y2: y[2], y3: y[3] });`;
  const probe = { estimate: "code.ts#probe", measures: "y0" };
  const study = {
    replications: 100,
    n: 4,
    data: { generate: "code.ts#generate", theta: 0 },
    truth: 0,
    methods: [{ estimate: "code.ts#fit", ...entry }, probe],
    measures: "coverage",
    ...spec,
  };
  const sandbox = createSandbox({ "code.ts": code, "study.yaml": study });
  const readSummary = () => sandbox.readCsv("results/study/summary.csv");
  return {
    ...sandbox,
    edit: (changes) => sandbox.write("study.yaml", { ...study, ...changes }),
    run: () => sandbox.runCli("run", "study.yaml", "--no-report", "--workers", 1),
    readSummary,
    /** The first line of summary.csv for `fit` that matches. */
    findRow: (measure, where = {}) =>
      readSummary().find((line) =>
        Object.entries({ method: "fit", measure, ...where }).every(([name, value]) => line[name] === value),
      ),
    /** Each replication's data, as the second method saw them, with their mean and its standard error. */
    readSamples() {
      const lines = sandbox.readCsv("results/study/replications.csv").filter(({ method }) => method === "probe");
      return Array.from(Map.groupBy(lines, ({ replication }) => replication).values(), (ofReplication) => {
        const y = ["y0", "y1", "y2", "y3"].map((name) => ofReplication.find(({ measure }) => measure === name).value);
        const estimate = y.reduce((sum, value) => sum + value) / 4;
        return { y, estimate, se: Math.sqrt(y.reduce((sum, value) => sum + (value - estimate) ** 2, 0) / 12) };
      });
    },
  };
}
