import { findMaximum, logAdd, logSum } from "../../numerics/special.js";
import type { CountMasses, JumpPrior } from "../priors/nu.js";
import { CountBounds } from "./count-bounds.js";
import { type CountWindow, LOG_OUTSIDE_WINDOW } from "./count-window.js";
import type { Evidence } from "./evidence.js";

const LOG_TOLERANCE = -25;
/** A window's absolute error in a term is about 1e-11 · upper bound / size. That quotient may be this multiple of the total. */
const LOG_MAX_ERROR_SCALE = Math.log(3);

/** A term of Z = Σ ν_m Z_m, CL (18). */
export interface Term {
  m: number;
  /** log(ν_m Z_m) */
  logValue: number;
  /** The window that computed it. Undefined if the layered filter did. */
  window?: CountWindow;
}

/** A term that has only an upper bound so far. */
export interface PendingTerm {
  m: number;
  /** log ν_m */
  logMass: number;
  logBound: number;
}

export function computeLogTotal(terms: Term[]): number {
  return logSum(terms.map(({ logValue }) => logValue));
}

/** The terms for m in [from, to), by branch and bound: the highest upper bound is refined until the rest are negligible. */
export function computeTerms(evidence: Evidence, prior: JumpPrior, from: number, to: number): Term[] {
  const first = Math.max(from, prior.minCount);
  if (first >= to || prior.logSurvival(first) === -Infinity) return [];
  const isSingleCount = prior.logSurvival(first + 1) === -Infinity || first >= Number.MAX_SAFE_INTEGER;
  if (isSingleCount) return [computeSingleTerm(evidence, prior, first)];

  const bounds = new CountBounds(
    evidence.getLogRateEvidence,
    Math.min(to, Math.max(first, Math.cbrt(evidence.groups.n))),
  );
  const computed: Term[] = [];
  let pending: PendingTerm[] = [];
  let logTotal = -Infinity;
  let nextCount = first;
  for (;;) {
    // Z_m ≤ 1, so ν's tail bounds the unlisted terms. Until a term is computed, the highest bound replaces the total.
    let logReference = computed.length > 0 ? logTotal : findMaximum(pending.map(({ logBound }) => logBound));
    for (; nextCount < to && prior.logSurvival(nextCount) > logReference + LOG_TOLERANCE; nextCount++) {
      const logMass = prior.logMass(nextCount);
      if (logMass === -Infinity) continue;
      const logBound = logMass + Math.min(0, bounds.getBestBound(nextCount).logBound);
      pending.push({ m: nextCount, logMass, logBound });
      if (computed.length === 0) logReference = Math.max(logReference, logBound);
    }
    const logBounds = pending.map(({ logBound }) => logBound);
    if (pending.length === 0 || logSum(logBounds) < logTotal + LOG_TOLERANCE) return computed.sort((a, b) => a.m - b.m);

    // Tighten the highest bound if possible.
    const { m } = pending[logBounds.indexOf(findMaximum(logBounds))];
    const getNewLogBound = m === 0 ? undefined : bounds.tightenBound(m);
    if (getNewLogBound) {
      for (const term of pending) term.logBound = Math.min(term.logBound, term.logMass + getNewLogBound(term.m));
      continue;
    }

    // Otherwise compute that term, and the others in its window.
    const window = evidence.prefersLayers(m) ? undefined : evidence.getWindow(bounds.getBestBound(m).rate);
    const newTerms = window ? computeWindowTerms(window, pending, logTotal) : [];
    if (!newTerms.some((term) => term.m === m)) newTerms.push(computeLayerTerm(evidence, prior, m));
    const newCounts = new Set(newTerms.map((term) => term.m));
    pending = pending.filter((term) => !newCounts.has(term.m));
    for (const term of newTerms) if (term.logValue > -Infinity) computed.push(term);
    logTotal = computeLogTotal(computed);
  }
}

function computeSingleTerm(evidence: Evidence, prior: JumpPrior, m: number): Term {
  const logValue = prior.logMass(m) + evidence.getLogSingleCountEvidence(m);
  return { m, logValue, window: evidence.findSingleCountWindow(m) };
}

export function computeLayerTerm(evidence: Evidence, prior: CountMasses, m: number): Term {
  const logEvidence = m === 0 ? evidence.getLogCountEvidence(0) : evidence.layers.computeLogEvidence(m);
  return { m, logValue: prior.logMass(m) + logEvidence };
}

/** Returns the pending terms that a window computes accurately enough, and lowers the bounds of those outside it. */
export function computeWindowTerms(window: CountWindow, pending: PendingTerm[], logPreviousTotal: number): Term[] {
  const getLogUpperBound = ({ m, logMass }: PendingTerm): number => logMass + window.getLogUpperBound(m);
  const computeTerm = ({ m, logMass }: PendingTerm): Term => ({
    m,
    logValue: logMass + window.computeLogCountEvidence(m),
    window,
  });
  for (const term of pending) {
    if (!window.containsCount(term.m))
      term.logBound = Math.min(term.logBound, getLogUpperBound(term) + LOG_OUTSIDE_WINDOW);
  }
  const inWindow = pending.filter(({ m }) => window.containsCount(m));
  const accurateTerms = inWindow.filter(({ m }) => window.isAccurateAt(m)).map(computeTerm);
  const logTotal = logAdd(logPreviousTotal, computeLogTotal(accurateTerms));
  const hasNegligibleError = (term: PendingTerm): boolean =>
    getLogUpperBound(term) - Math.log(window.size) < logTotal + LOG_MAX_ERROR_SCALE;
  const smallTerms = inWindow
    .filter((term) => !window.isAccurateAt(term.m) && hasNegligibleError(term))
    .map(computeTerm);
  return [...accurateTerms, ...smallTerms];
}
