import { range, sumBy } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { logPoisson } from "../../numerics/special.js";
import { expectNear } from "../../testing/statistics.js";
import { getJumpPrior } from "./nu.js";
import { RejectionEnvelope } from "./rejection-envelope.js";

const COUNTS = [];
for (let m = 0; m < 3000; m += 1 + (m >> 5)) COUNTS.push(m);

describe.each([
  { family: "geometric", mean: 0.05 },
  { family: "negative-binomial", mean: 300, size: 1e5 },
  { family: "negative-binomial", mean: 3, size: 0.001 },
  { family: "power-law", tail: 40 },
  { family: "stretched-exponential", shape: 0.3, scale: 2 },
])("under %j", (nu) => {
  const prior = getJumpPrior(nu);
  const envelope = new RejectionEnvelope(prior);
  const listSegmentIndices = (m) => range(envelope.findSegmentIndex(m) + 3);

  test("every acceptance probability is at most 1", () => {
    for (const m of COUNTS)
      for (const index of listSegmentIndices(m)) expect(envelope.computeAcceptance(index, m)).toBeLessThan(1 + 1e-9);
  });

  test("the accepted proposals of all segments sum to ν", () => {
    for (const m of COUNTS) {
      const ratioToPrior = sumBy(listSegmentIndices(m), (index) => {
        const logProposal = envelope.getLogProposalWeight(index) + logPoisson(m, envelope.getSegment(index).rate);
        return envelope.computeAcceptance(index, m) * Math.exp(logProposal - prior.logMass(m));
      });
      expectNear(ratioToPrior, 1, 1e-9, m);
    }
  });
});
