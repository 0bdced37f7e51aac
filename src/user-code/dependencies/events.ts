/** What a runner saw a user's code do. Each has one value, which the comment describes. */
export type EventKind =
  /** The name of a top-level definition that ran or was read: in the script, or in its context script. */
  | "definition"
  | "context-definition"
  /** None. Functions may have run without a `definition` event, so all that the code names must count. */
  | "unobserved"
  /** The path of a file that was opened to read, to overwrite or to append. */
  | "read"
  | "write"
  | "append"
  /** A path that was examined or passed on, and that compiled code may then have opened. */
  | "name"
  /** The path of a directory that was listed. */
  | "list"
  /** The path of a library or a source file that was loaded. It stays in the process, so it bears on all later calls. */
  | "load"
  | "source"
  /** None. The code started another program. */
  | "subprocess"
  /** The name of an environment variable that was read. */
  | "variable"
  /** A loaded package's name, version and path, separated by tabs. */
  | "package";

/** The events of one request, each as its kind, a space and its value. */
export class Events {
  private readonly byKind: Map<string, string[]>;

  /** `startTime` is when the request began, in milliseconds since 1970. */
  constructor(
    lines: Iterable<string>,
    readonly startTime: number,
  ) {
    this.byKind = Map.groupBy(lines, (line) => line.slice(0, line.indexOf(" ")));
  }

  has(kind: EventKind): boolean {
    return this.byKind.has(kind);
  }

  list(kind: EventKind): string[] {
    return this.byKind.get(kind)?.map((line) => line.slice(kind.length + 1)) ?? [];
  }
}
