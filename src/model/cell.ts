import type { Revisions } from "../user-code/revisions.js";
import type { UserCode } from "../user-code/user-code.js";
import type { ParameterValues, Settings } from "./settings.js";

/** The file that a spec names under `scenarios`, as it was when the study was loaded. */
export interface ScenarioFile {
  /** The path as the spec writes it. */
  file: string;
  text: string;
}

/** What a study is loaded from. It is plain JSON, so a cluster job can read it from a file. */
export interface StudyInput extends Partial<UserCode> {
  /** The spec's path, as the user gave it. */
  file: string;
  text: string;
  scenarioFile?: ScenarioFile;
  seed?: number;
  replications?: number;
  timeLimit?: number;
  /** Leaves the files of plain functions unopened, so that R and Python are not needed. The study cannot then be run. */
  planOnly?: boolean;
  /** The URL of a module whose default export modifies the built-in catalog. Each thread imports it, hence a URL. */
  catalogModule?: string;
}

/** What is stored: one value or failure for each replication. Metrics that differ only in name share a series. */
export interface Series {
  readonly id: string;
  readonly measure: string;
  readonly settings: Settings;
  /** The revision of the measure. */
  readonly revision: number;
  /** The requested number of replications. Under a stopping rule, the rule's `most`. */
  readonly replications: number;
}

export interface StoppingRule {
  readonly least: number;
  readonly most: number;
  /** `decided`, or the target Monte Carlo standard error of each named measure. */
  readonly until: "decided" | Record<string, number>;
  /** The location of the rule in the spec. */
  readonly path: readonly (string | number)[];
}

/** One combination of data settings, method, fit settings and n. */
export interface Cell {
  readonly id: string;
  /** NO_SIZE if the cell has no n. */
  readonly n: number;
  readonly settings: Settings;
  readonly columns: ParameterValues;
  /** The columns of the settings that a plain function does not sweep. They are part of the method, and not design factors. */
  readonly fixedColumns: ReadonlySet<string>;
  readonly series: Series[];
  readonly stopping?: StoppingRule;
  /** False if the cell's data or entry has `reproducible: false`, so that its values are never compared. */
  readonly isReproducible: boolean;
  readonly notes: string[];
  /** Memory in bytes: of one replication's data, of the fit while it runs, and of what the fit keeps afterwards. */
  readonly dataBytes: number;
  readonly bytes: number;
  readonly keptBytes: number;
  /** The views of a fit that the cell's method can draw. */
  readonly views: readonly string[];
}

/** The source of a user's method, data generator or true function. */
export interface Origin {
  file: string;
  /** The hash of a plugin's code. For a plain function, the hash of its identity, since its code is tracked as it runs. */
  hash: string;
  /** The hash under which 0.2.0 stored its values. */
  legacyHash: string;
  /** The revisions of the parts of plim that it calls, or that call it. */
  revisions: Revisions;
}

/** The cells that share a data setting and a method, in order of n. */
export interface Group {
  readonly model: string;
  readonly data: Settings;
  /** Equal for groups that receive the same data. */
  readonly dataKey: string;
  readonly method: string;
  /** The revisions of the parts of plim that compute the group. */
  readonly revisions: Revisions;
  /** The user's code that takes part: the method's, the generator's, then that of true functions. */
  readonly origins: Origin[];
  /** A hash of `revisions` and `origins`. */
  readonly codeHash: string;
  /** The `codeHash` of 0.2.0, which hashed plain functions by their text. */
  readonly legacyCodeHash: string;
  readonly fitPlotRevision: number;
  readonly cells: Cell[];
}
