/** A function's arguments, as far as they can be determined. */
export interface Signature {
  parameters: string[];
  required: string[];
  /** In JavaScript, which requires no parameter, those that have a default. */
  defaulted?: string[];
  /** The parameters to which R would match an abbreviated name. */
  abbreviable: string[];
  /** True if it also takes arguments that it does not name. */
  open: boolean;
  /** In R and Python, the global variables that its own body assigns. */
  assignedGlobals?: string[];
}

export const OPEN_SIGNATURE: Signature = { parameters: [], required: [], abbreviable: [], open: true };

/** The arguments that plim supplies to the functions of one stage, besides `n` and a generator of random numbers. */
interface RoleDefinition {
  /** A function must accept these. */
  inputs: readonly string[];
  /** A function gets these only if it names them. */
  optionalInputs: readonly string[];
  /** What it provides: a data model, a method, or a stage that the settings of one of those refer to. */
  provides: "model" | "method" | "stage";
}

export const ROLES = {
  setup: { provides: "stage", inputs: [], optionalInputs: [] },
  generate: { provides: "model", inputs: [], optionalInputs: ["setup", "replication"] },
  response: { provides: "stage", inputs: ["x", "mean"], optionalInputs: ["replication"] },
  truth: { provides: "stage", inputs: [], optionalInputs: ["setup"] },
  preprocess: { provides: "stage", inputs: ["data"], optionalInputs: ["setup", "replication"] },
  estimate: { provides: "method", inputs: ["data"], optionalInputs: ["setup", "truth", "replication"] },
  predict: { provides: "method", inputs: ["x", "y", "test"], optionalInputs: ["replication"] },
  posterior: { provides: "method", inputs: ["x", "y", "test", "draws"], optionalInputs: ["replication"] },
  score: { provides: "stage", inputs: ["fit"], optionalInputs: ["truth", "data", "setup", "replication"] },
  summary: { provides: "stage", inputs: ["outputs"], optionalInputs: ["truth"] },
} as const satisfies Record<string, RoleDefinition>;

export type FunctionRole = keyof typeof ROLES;

interface Callee {
  role: FunctionRole;
  language: string;
  signature: Signature;
}

export function listRolesProviding(provides: RoleDefinition["provides"]): FunctionRole[] {
  return (Object.keys(ROLES) as FunctionRole[]).filter((role) => ROLES[role].provides === provides);
}

/** True if the function names `name`, and gives it no default. */
export function lacksDefault({ parameters, required, defaulted }: Signature, name: string): boolean {
  return defaulted ? parameters.includes(name) && !defaulted.includes(name) : required.includes(name);
}

export function acceptsArgument({ parameters, open }: Signature, name: string): boolean {
  return open || parameters.includes(name);
}

/** True for a JavaScript function that does not destructure its argument, and so names nothing. */
function isOpaque({ language, signature }: Callee): boolean {
  return language === "JavaScript" && signature.open && signature.parameters.length === 0;
}

/** A method that names nothing never gets an optional input, so that it cannot see the truth by accident. */
export function receivesInput(callee: Callee, name: string): boolean {
  const { inputs, optionalInputs, provides }: RoleDefinition = ROLES[callee.role];
  if (inputs.includes(name)) return acceptsArgument(callee.signature, name);
  if (!optionalInputs.includes(name)) return false;
  return callee.signature.parameters.includes(name) || (provides === "stage" && isOpaque(callee));
}

/** R's `...` and Python's `**kwargs` do not receive n. */
export function receivesSize({ language, signature }: Callee): boolean {
  return signature.parameters.includes("n") || (signature.open && language === "JavaScript");
}

/** Whether a function is called once for each condition, and its result shared by all the replications. */
export function isSharedRole(role: FunctionRole): boolean {
  return role === "setup" || role === "truth";
}
