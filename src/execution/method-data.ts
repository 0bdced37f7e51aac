import { createFixedSizeData, readSample, UNKNOWN_TRUTH } from "../data/custom-data.js";
import type { ReplicationData } from "../data/generator.js";
import type { RegressionData, Sample, Streams } from "../data/types.js";
import type { Method } from "../methods/method.js";

// A method's `start` may share work between sample sizes, because a regression model's samples are nested. A user's
// function draws a separate data set for each n, so there the method is started again for each.

function isRegressionData(data: ReplicationData): data is RegressionData {
  return "sample" in data;
}

export function needsStartAtEachSize(method: Method, data: ReplicationData): boolean {
  return isRegressionData(data) ? !!data.truth.hasCustomData : method.accepts !== "columns";
}

/** The data set of size n, as a whole replication. An error in it is thrown when the method reads its sample. */
export async function selectDataSet(data: ReplicationData, n: number, common: Streams): Promise<RegressionData> {
  const { truth = UNKNOWN_TRUTH } = data as Partial<RegressionData>;
  let getSample: () => Sample;
  try {
    const sample = isRegressionData(data) ? data.sample(n) : readSample(await data.columns(n), n);
    getSample = () => sample;
  } catch (error) {
    getSample = () => {
      throw error;
    };
  }
  return { ...createFixedSizeData(truth, common, n, getSample), getWarnings: data.getWarnings };
}
