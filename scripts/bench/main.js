// `npm run bench [-- SECTION...]` prints Markdown tables. Run it on an otherwise idle machine.

import { cpus } from "node:os";
import { benchmarkClients } from "./clients.js";
import { benchmarkConditions } from "./conditions.js";
import { benchmarkForecast } from "./forecast.js";
import { benchmarkGuards } from "./guards.js";
import { benchmarkHarness } from "./harness.js";
import { benchmarkLanguages } from "./languages.js";
import { benchmarkPosterior, benchmarkPosteriorScaling } from "./posterior.js";
import { benchmarkStages } from "./stages.js";
import { benchmarkCommands, benchmarkMethods, benchmarkPriors } from "./survey.js";
import { benchmarkTables } from "./tables.js";
import { benchmarkTenfoldSizes } from "./tenfold.js";
import { benchmarkTree } from "./tree.js";

const SECTIONS = {
  posterior: benchmarkPosterior,
  "posterior-limit": benchmarkPosteriorScaling,
  tree: benchmarkTree,
  tables: benchmarkTables,
  harness: benchmarkHarness,
  conditions: benchmarkConditions,
  languages: benchmarkLanguages,
  clients: benchmarkClients,
  guards: benchmarkGuards,
  stages: benchmarkStages,
  priors: benchmarkPriors,
  methods: benchmarkMethods,
  commands: benchmarkCommands,
  tenfold: benchmarkTenfoldSizes,
  forecast: benchmarkForecast,
};

const sectionNames = Object.keys(SECTIONS);
const requestedNames = process.argv.slice(2);
const unknownName = requestedNames.find((name) => !sectionNames.includes(name));
if (unknownName !== undefined)
  throw new Error(`A section must be one of ${sectionNames.join(", ")}, but got "${unknownName}".`);
const selectedNames = requestedNames.length > 0 ? requestedNames : sectionNames.filter((name) => name !== "forecast");

console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.version}.`);
for (const name of selectedNames) await SECTIONS[name]();
