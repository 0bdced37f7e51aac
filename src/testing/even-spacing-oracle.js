// An oracle for Z_m at every m, for labels at evenly spaced points of [0, 1]. It shares no code with the filter, and all
// its sums have positive terms. The jumps cut some number k of the gaps, and every set of k gaps is equally likely.
import { range, sum } from "es-toolkit";

/** Entry k is the mean evidence over the sets of k cut gaps. `labelGroups` has the labels at each point. */
function computeEvidenceByCutCount(labelGroups) {
  const pointCount = labelGroups.length;
  // totals[end][runCount] is the total evidence of the partitions of the first `end` points into runCount runs.
  const totals = range(pointCount + 1).map(() => new Float64Array(pointCount + 1));
  totals[0][0] = 1;
  for (let start = 0; start < pointCount; start++) {
    let runEvidence = 1;
    const labelCounts = [0, 0];
    for (let end = start + 1; end <= pointCount; end++) {
      for (const label of labelGroups[end - 1]) {
        runEvidence *= (labelCounts[label] + 1) / (labelCounts[0] + labelCounts[1] + 2);
        labelCounts[label]++;
      }
      for (let runCount = 0; runCount <= start; runCount++)
        totals[end][runCount + 1] += totals[start][runCount] * runEvidence;
    }
  }
  let setCount = 1;
  return range(pointCount).map((cutCount) => {
    if (cutCount > 0) setCount *= (pointCount - cutCount) / cutCount;
    return totals[pointCount][cutCount + 1] / setCount;
  });
}

/** Returns Z_0, Z_1, …, up to a count from which every gap is cut. Heights are uniform. */
export function listCountEvidence(labelGroups) {
  const gapCount = labelGroups.length - 1;
  const evidenceByCutCount = computeEvidenceByCutCount(labelGroups);
  const cutCountProbabilities = new Float64Array(gapCount + 1).fill(1, 0, 1);
  return range(45 * gapCount).map(() => {
    const evidence = sum(evidenceByCutCount.map((value, cutCount) => value * cutCountProbabilities[cutCount]));
    for (let cutCount = gapCount; cutCount >= 0; cutCount--) {
      const inflow = cutCount === 0 ? 0 : cutCountProbabilities[cutCount - 1] * (gapCount - cutCount + 1);
      cutCountProbabilities[cutCount] = (cutCountProbabilities[cutCount] * cutCount + inflow) / gapCount;
    }
    return evidence;
  });
}

/** Returns ν_m Z_m for each m. The last entry includes all higher counts. `getSurvival` is proportional to P(M ≥ m). */
export function listEvidenceTerms(countEvidence, getSurvival) {
  return countEvidence.map((evidence, m) => {
    const nextSurvival = m === countEvidence.length - 1 ? 0 : getSurvival(m + 1);
    return ((getSurvival(m) - nextSurvival) / getSurvival(0)) * evidence;
  });
}

export function createEvenlySpacedData(labels) {
  return { x: labels.map((_, i) => i / (labels.length - 1)), y: labels };
}
