import { basename, dirname, join } from "node:path";
import { listStrings } from "../../util/list-strings.js";
import { type CallBatch, listSiblings } from "../call-batch.js";
import type { Installation, Language, UserFunction } from "../user-code.js";
import { findFileNames } from "./definitions.js";
import {
  createDependencySet,
  type Dependency,
  type DependencyRole,
  type DependencySet,
  getDependencyRole,
} from "./dependency.js";
import type { Events } from "./events.js";
import { hashVariable } from "./hashes.js";
import type { DependencyLog } from "./log.js";
import { RetainedFiles } from "./retained-files.js";

/** These differ from job to job, and say where a value was computed, not what it is. */
const JOB_VARIABLES = /^((SLURM|PBS|SGE|LSB|PLIM)_.*|TMPDIR|HOSTNAME|PWD|JOB_ID|NSLOTS)$/;

interface CodeUsage {
  dependencies: DependencySet;
  fileNames: string[];
  /** The definitions that the call itself reached, but for imports. */
  definitions: Set<string>;
  statefulNames: string[];
}

/** What one function's calls have read in this process. */
interface FunctionState {
  role: DependencyRole;
  files: RetainedFiles;
  variables: Map<string, Dependency>;
}

export function findVariables(events: Events): Dependency[] {
  const names = events.list("variable").filter((name) => !JOB_VARIABLES.test(name));
  return names.map((name) => ({ kind: "variable", name, hash: hashVariable(name) }));
}

/** A cell has the dependencies of both its generator and its method, so those two need not inherit from each other. */
function mayInherit(role: DependencyRole, other: DependencyRole): boolean {
  return role === other || ![role, other].every((one) => one === "generator" || one === "method");
}

/** Turns the events of one runner into dependencies, and adds them to the log. */
export class DependencyRecorder {
  /** The versions of the interpreter and of the packages that it has loaded. */
  readonly software: Record<string, string> = {};
  private installation?: Installation;
  /** What the script read as it loaded, and what the process has loaded since. It bears on every later call. */
  private readonly ofProcess = new Map<string, Dependency>();
  private readonly processSets = new Map<DependencyRole, DependencySet>();
  private readonly codeUsages = new Map<string, CodeUsage>();
  /** By stateful definition, the definitions that have run in the calls that reached it. */
  private readonly cachedDefinitions = new Map<string, Set<string>>();
  private readonly functionStates = new Map<UserFunction, FunctionState>();

  constructor(
    private readonly log: DependencyLog,
    private readonly language: Language,
    private readonly script: string,
  ) {}

  recordLoad(events: Events, installation?: Installation): void {
    this.installation = installation;
    if (installation) {
      this.software[this.language] = installation.version;
      this.addToProcess([{ kind: "package", name: this.language, hash: installation.version }]);
    }
    this.recordLoadedCode(events);
    this.addToProcess([...this.findFiles(events, []), ...findVariables(events)]);
    // Every worker loads the script alike, so a file that it writes then has the same contents for all.
    this.log.files.takeScratchFiles();
  }

  /** For a request that ran no function of the user's, but may have loaded packages. */
  recordLoadedCode(events: Events): void {
    const { code, files } = this.log;
    const sources = events.list("source");
    this.addToProcess(
      files.findLoaded(
        [...events.list("load"), ...sources.filter((one) => !(one in code.scripts))],
        this.listIgnoredPaths(),
      ),
    );
    this.addToProcess(
      sources.filter((path) => path in code.scripts).map((path) => this.log.describeSnapshotFile(path)),
    );
    this.addToProcess(events.list("package").flatMap((line) => this.describePackage(line)));
  }

  recordCalls(batch: CallBatch, events: Events): void {
    const { log } = this;
    const { file, exported } = batch.function;
    const role = getDependencyRole(batch.function);
    const isUnobserved = events.has("unobserved");
    const observed = this.addCachedDefinitions(
      batch.function,
      [exported, ...this.listDefinitions(events, file)],
      isUnobserved,
    );
    const usages = [this.findCodeUsage(file, role, observed, isUnobserved)];
    // The call may have run the code of earlier stages, through a closure or a method of its data.
    for (const sibling of this.language === "JavaScript" ? [] : listSiblings(batch))
      usages.push(
        this.findCodeUsage(sibling.file, getDependencyRole(sibling), this.listDefinitions(events, sibling.file), false),
      );
    this.recordLoadedCode(events);

    const state = this.functionStates.getOrInsertComputed(batch.function, () => ({
      role,
      files: new RetainedFiles(),
      variables: new Map(),
    }));
    for (const variable of findVariables(events)) state.variables.set(variable.name, variable);
    const mentioned = [
      ...usages.flatMap(({ fileNames }) => fileNames),
      ...listStrings(batch.settings).flatMap(findFileNames),
    ];
    const files = this.findFiles(events, mentioned);
    const [{ definitions }] = usages;
    const peers = this.functionStates.values().filter((other) => other !== state && mayInherit(role, other.role));
    const inputs = [
      ...files,
      ...state.files.update(batch.id, files, definitions),
      ...(files.length === 0 ? peers.flatMap((peer) => peer.files.findSharedFiles(definitions)) : []),
      ...state.variables.values(),
    ];

    for (const { dependencies } of usages) log.add(batch.id, dependencies);
    log.add(batch.id, this.getProcessSet(role));
    if (inputs.length > 0) log.add(batch.id, createDependencySet(inputs.map((input) => ({ ...input, role }))));
  }

  /** Events do not say which of the other scripts a definition is in, so its name counts in each. */
  private listDefinitions(events: Events, script: string): string[] {
    return events.list(this.language === "R" && script !== this.script ? "context-definition" : "definition");
  }

  /** Only the call that fills a cache runs the code behind it, so calls that reach the same cache inherit that code. */
  private addCachedDefinitions(callee: UserFunction, observed: string[], isUnobserved: boolean): string[] {
    const { statefulNames } = this.findCodeUsage(callee.file, getDependencyRole(callee), observed, isUnobserved);
    if (statefulNames.length === 0) return observed;
    const helpers = observed.filter((name) => !this.log.code.functions.some(({ exported }) => exported === name));
    const inherited = statefulNames.flatMap((name) => {
      const earlier = this.cachedDefinitions.get(name) ?? new Set();
      this.cachedDefinitions.set(name, earlier.union(new Set(helpers)));
      return [...earlier];
    });
    return [...new Set([...observed, ...inherited])];
  }

  private findCodeUsage(script: string, role: DependencyRole, observed: string[], isUnobserved: boolean): CodeUsage {
    return this.codeUsages.getOrInsertComputed([script, role, isUnobserved, ...observed.sort()].join("\n"), () => {
      const graph = this.log.getGraph(script);
      const names = graph.findDependencies(observed, isUnobserved);
      const statements = [...graph.topLevel, ...names.flatMap((name) => graph.getStatements(name))];
      const dependencies = createDependencySet([
        ...names.map((name): Dependency => ({ kind: "definition", role, name, hash: graph.getHash(name) })),
        { kind: "top-level", role, name: "", hash: graph.getTopLevelHash() },
        { kind: "source", role, name: "", hash: this.log.code.descriptions[script].sourceHash },
      ]);
      const fileNames = [...new Set(statements.flatMap((statement) => statement.fileNames))];
      const isImport = (name: string): boolean => graph.getStatements(name).every(({ kind }) => kind === "alias");
      const ofTopLevel = new Set(graph.findDependencies([], isUnobserved)).difference(new Set(observed));
      const definitions = new Set(names.filter((name) => !isImport(name))).difference(ofTopLevel);
      const statefulNames = names.filter((name) => graph.getStatements(name).some(({ isStateful }) => isStateful));
      return { dependencies, fileNames, definitions, statefulNames };
    });
  }

  /** Source files are tracked by their definitions, and not as files. */
  private findFiles(events: Events, mentioned: string[]): Dependency[] {
    const files = this.log.files.findInputs(events, mentioned, this.listIgnoredPaths());
    return files.filter(({ absolutePath = "" }) => !this.log.isSourceFile(absolutePath));
  }

  /** An installed package's files are covered by its stamp. Python's path also has the user's own directories. */
  private listIgnoredPaths(): string[] {
    const { libraryPaths = [], systemPaths = [] } = this.installation ?? {};
    const installed = libraryPaths.filter((path) => this.language === "R" || /(site|dist)-packages$/.test(path));
    return [
      ...installed.map((path) => join(path, "/")),
      ...systemPaths.filter((path) => path !== "/usr" && path !== "/"),
    ];
  }

  private describePackage(line: string): Dependency[] {
    const { language, installation } = this;
    const [name, version, path] = line.split("\t");
    if (language === "JavaScript" || !installation) return [];
    // R's base packages are part of R itself.
    if (language === "R" && version === installation.version) return [];
    if (version) this.software[`${language} ${name}`] = version;
    const hash = this.log.packages.getStamp(language, path);
    const isOnLibraryPath = installation.libraryPaths.includes(dirname(path));
    return [
      { kind: "package", name: `${language} ${basename(path)}`, hash, ...(!isOnLibraryPath && { absolutePath: path }) },
    ];
  }

  private addToProcess(dependencies: Dependency[]): void {
    for (const dependency of dependencies) {
      const key = `${dependency.kind} ${dependency.name} ${dependency.hash}`;
      if (!this.ofProcess.has(key)) this.processSets.clear();
      this.ofProcess.set(key, dependency);
    }
  }

  private getProcessSet(role: DependencyRole): DependencySet {
    return this.processSets.getOrInsertComputed(role, () =>
      createDependencySet(this.ofProcess.values().map((dependency) => ({ ...dependency, role }))),
    );
  }
}
