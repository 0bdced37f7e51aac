import { test } from "vitest";
import { SMALL_SPEC, TINY_SPEC } from "../testing/sandbox.js";
import { expectSameBytesOnAnyWorkers } from "../testing/worker-invariance.js";

test("the uniform mixture and the fit plots give the same bytes on 1, 2 and 7 workers", async () => {
  await expectSameBytesOnAnyWorkers({ ...SMALL_SPEC, replications: 37 });
});

test("posterior draws and exact methods give the same bytes on 1, 2 and 7 workers", async () => {
  const [dyadic, ...rest] = TINY_SPEC.methods;
  const dyadicWithDraws = { ...dyadic, draws: 20, measures: ["l1_radius"] };
  await expectSameBytesOnAnyWorkers({ ...TINY_SPEC, methods: [dyadicWithDraws, ...rest], replications: 37 });
});
