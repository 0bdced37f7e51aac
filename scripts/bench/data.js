import { stream } from "../../dist/index.js";

export const SINE = (x) => 0.5 + 0.4 * Math.sin(2 * Math.PI * x);

export function generateBinaryData(n, f0 = SINE) {
  const random = stream("bench", n);
  const x = new Float64Array(n);
  const y = new Float64Array(n);
  for (let i = 0; i < n; i++) x[i] = random();
  for (let i = 0; i < n; i++) y[i] = +(random() < f0(x[i]));
  return { x, y };
}

export function generateRegressionData(n, d, h = (x) => Math.sin(2 * Math.PI * x[0]) + x[d - 1] ** 2) {
  const random = stream("bench", n, d);
  const columns = Array.from({ length: d }, () => new Float64Array(n).map(() => random()));
  const drawNormal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  return { columns, y: columns[0].map((_, i) => h(columns.map((column) => column[i])) + drawNormal()) };
}
