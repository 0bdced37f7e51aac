import { createEvaluationContext } from "../metrics/evaluate.js";
import { storedKind } from "../metrics/kinds/stored.js";
import { planSpec } from "./planning.js";

/** An evaluation context in which replication j of a stored metric is `getValue(metric, j)`. NaN is a failure. */
export function createSyntheticContext(plan, getValue) {
  const valuesBySeries = new Map();
  const metricsBySeries = Map.groupBy(plan.metrics, ({ subject }) => subject.series);
  const createValues = (series) => {
    const [metric] = metricsBySeries.get(series);
    const count = Math.min(metric.replications, plan.replicationLimit);
    return new Float64Array(count).map((_, i) => getValue(metric, i + 1));
  };
  const getOutcomes = ({ series, replications }) => {
    const values = valuesBySeries.getOrInsertComputed(series, createValues).subarray(0, replications);
    const failures = [];
    for (let j = 1; j <= values.length; j++)
      if (Number.isNaN(values[j - 1])) failures.push([j, { kind: "not-finite", cause: "the value is NaN" }]);
    return { values, failures, stopped: false };
  };
  return createEvaluationContext(plan, { getOutcomes });
}

/** Plans `spec`, and adds `info`, such as `bounds`, to the MeasureInfo of each stored metric. */
export async function planWithInfo(spec, info = {}) {
  const { createListedMetric } = storedKind;
  storedKind.createListedMetric = (request) => {
    const metric = createListedMetric(request);
    return metric && { ...metric, info: { ...metric.info, ...info } };
  };
  try {
    return await planSpec(spec);
  } finally {
    Object.assign(storedKind, { createListedMetric });
  }
}

/** A study with metrics of `l1_error` at three n for each `q`. */
export function planCurves(spec = {}, { q = [0.6, 0.7], noise = "normal", ...info } = {}) {
  const defaults = {
    replications: 60,
    n: [100, 1000, 10_000],
    data: { model: "regression", h: "x", noise },
    methods: [{ method: "nested-tree", q, measures: "l1_error" }],
  };
  return planWithInfo({ ...defaults, ...spec }, info);
}
