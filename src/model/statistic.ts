import type { QuantileStatistic, Statistic } from "./metric.js";

const QUANTILE_PREFIX = "quantile ";

export function createQuantileStatistic(probability: number): QuantileStatistic {
  return `${QUANTILE_PREFIX}${probability}`;
}

export function isQuantile(statistic?: string): statistic is QuantileStatistic {
  return statistic?.startsWith(QUANTILE_PREFIX) === true;
}

export function getQuantileProbability(statistic: QuantileStatistic): number {
  return Number(statistic.slice(QUANTILE_PREFIX.length));
}

/** The statistic as a noun, such as "0.05 quantile". */
export function describeStatisticName(statistic: Statistic): string {
  return isQuantile(statistic) ? `${getQuantileProbability(statistic)} quantile` : statistic;
}
