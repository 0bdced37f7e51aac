import * as invariants from "../testing/user-studies/invariants.js";
import { TYPESCRIPT } from "../testing/user-studies/languages.js";
import { testStageInvariants } from "../testing/user-studies/stage-invariants.js";

const RUN_COUNT = 5;

invariants.testIsolation(TYPESCRIPT, RUN_COUNT);
invariants.testIndependence(TYPESCRIPT, RUN_COUNT);
invariants.testFidelity(TYPESCRIPT, [TYPESCRIPT], RUN_COUNT);
invariants.testNoStaleValue(TYPESCRIPT, RUN_COUNT);
invariants.testNoLostWork(TYPESCRIPT, RUN_COUNT);
testStageInvariants([TYPESCRIPT], RUN_COUNT);
