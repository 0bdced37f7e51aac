import { describe } from "vitest";
import { ALL_LANGUAGES } from "../testing/user-studies/columns.js";
import * as invariants from "../testing/user-studies/invariants.js";
import { PYTHON, R, TYPESCRIPT } from "../testing/user-studies/languages.js";
import { testStageInvariants } from "../testing/user-studies/stage-invariants.js";

const RUN_COUNT = 2;

describe.for([R, PYTHON])("$name", (language) => {
  invariants.testIsolation(language, RUN_COUNT);
  invariants.testIndependence(language, RUN_COUNT);
  invariants.testFidelity(language, ALL_LANGUAGES, RUN_COUNT);
  invariants.testNoStaleValue(language, RUN_COUNT);
  invariants.testNoLostWork(language, RUN_COUNT);
  testStageInvariants([language], RUN_COUNT);
});

describe("TypeScript", () => {
  invariants.testFidelity(TYPESCRIPT, [R, PYTHON], RUN_COUNT);
});

describe("mixed languages", () => {
  testStageInvariants(ALL_LANGUAGES, RUN_COUNT);
});
