// The R and Python packages write the functions of the caller's session into one script, and pass its text with the spec.

export const SESSION_SCRIPTS: readonly string[] = ["plim_session.R", "plim_session.py"];

export function isSessionScript(file: string): boolean {
  return SESSION_SCRIPTS.includes(file);
}
