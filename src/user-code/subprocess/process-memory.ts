import { readdirSync, readFileSync } from "node:fs";

// Linux reports each process's parent and its peak of resident memory. Elsewhere nothing is known.

interface Process {
  id: number;
  parent: number;
  peakBytes: number;
}

function readProcess(id: string): Process[] {
  try {
    const status = readFileSync(`/proc/${id}/status`, "latin1");
    const readField = (name: string): number => Number(new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(status)?.[1] ?? 0);
    return [{ id: Number(id), parent: readField("PPid"), peakBytes: 1024 * readField("VmHWM") }];
  } catch {
    // It has ended since the list was read.
    return [];
  }
}

/** The sum of the peaks of the living processes that descend from one. */
export function measureDescendantsPeakBytes(ancestor: number): number {
  if (process.platform !== "linux") return 0;
  const all = readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap(readProcess);
  const sumBelow = (id: number): number =>
    all.filter(({ parent }) => parent === id).reduce((total, child) => total + child.peakBytes + sumBelow(child.id), 0);
  return sumBelow(ancestor);
}
