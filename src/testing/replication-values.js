/** The values in a sandbox's replications.csv, from the rows whose columns equal those of `filter`. */
export function readValues(sandbox, filter = {}, out = "results") {
  const matchesFilter = (row) => Object.entries(filter).every(([column, value]) => row[column] === value);
  return sandbox
    .readCsv(`${out}/study/replications.csv`)
    .filter(matchesFilter)
    .map(({ value }) => value);
}

/** As `readValues`, for the measure `estimate` unless `filter` names another. */
export function readEstimates(sandbox, filter = {}, out = "results") {
  return readValues(sandbox, { measure: "estimate", ...filter }, out);
}
