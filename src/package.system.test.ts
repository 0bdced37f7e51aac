import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createSandbox, ROOT, SMALL_SPEC } from "./testing/sandbox.js";

const TYPED_PROGRAM = `import { fitUniformMixture, growTree, runStudy, type StudyResult } from "plim";
const evidence: number = fitUniformMixture({ x: [0.2], y: [1] }, { nu: { family: "log-tail" } }).logEvidence;
// @ts-expect-error A power law needs its tail.
export const wrong = () => fitUniformMixture({ x: [], y: [] }, { nu: { family: "power-law" } });
const result: StudyResult = await runStudy("nearest-neighbours.yaml", { replications: 2 });
console.log(Math.exp(evidence).toFixed(6), growTree({ columns: [[1]], y: [2] }).leafCount, result.complete);`;

test.each(["tarball", "git"])(
  "the package installed from a %s outside the checkout works in a typed project with a plugin",
  (route) => {
    const sandbox = createSandbox({ "user/package.json": '{ "type": "module" }', "user/main.ts": TYPED_PROGRAM });
    const runProgram = (cwd, program, ...argv) => execFileSync(program, argv, { cwd, encoding: "utf8", stdio: "pipe" });
    // A copy, because npm pack rebuilds, and other tests are using dist/.
    for (const file of runProgram(ROOT, "git", "ls-files", "--cached", "--others", "--exclude-standard", ":!results")
      .trim()
      .split("\n"))
      cpSync(`${ROOT}/${file}`, sandbox.getPath(`source/${file}`));
    const [source, user] = [sandbox.getPath("source"), sandbox.getPath("user")];
    if (route === "git")
      for (const argv of ["init", "add .", "-c user.name=plim -c user.email=plim@example.invalid commit -m copy"])
        runProgram(source, "git", ...argv.split(" "));
    else for (const argv of ["ci", "pack"]) runProgram(source, "npm", argv);
    runProgram(
      user,
      "npm",
      "install",
      ...(route === "git"
        ? ["--allow-git=all", `git+file://${source}`]
        : [`${source}/${sandbox.list("source").find((file) => /^plim.*tgz$/.test(file))}`]),
    );
    runProgram(user, "npx", "plim", "init", "plugin");
    expect(
      runProgram(user, "npx", "plim", "run", "nearest-neighbours.yaml", "--replications", "2", "--format", "png,pdf"),
    ).toContain("Results are in");
    runProgram(
      user,
      process.execPath,
      `${ROOT}/node_modules/typescript/bin/tsc`,
      "--strict",
      "--skipLibCheck",
      "--module",
      "nodenext",
      "--target",
      "es2023",
      "main.ts",
      "nearest-neighbours.ts",
    );
    expect(runProgram(user, process.execPath, "main.js")).toBe("0.500000 1 true\n");
  },
);

test("the nightly workflow that init writes passes in a fresh clone of a user's project", () => {
  const sandbox = createSandbox({ "user/package.json": "{}" });
  const runProgram = (directory, script) =>
    execFileSync("bash", ["-ec", script], { cwd: sandbox.getPath(directory), encoding: "utf8" });
  // With its scripts, npm pack would rebuild.
  const { scripts: _, ...manifest } = JSON.parse(readFileSync(`${ROOT}/package.json`, "utf8"));
  sandbox.write("source/package.json", JSON.stringify(manifest));
  for (const directory of ["dist", "experiments"])
    cpSync(`${ROOT}/${directory}`, sandbox.getPath(`source/${directory}`), { recursive: true });
  runProgram("source", "npm pack");
  runProgram(
    "user",
    "npm install ../source/*.tgz; npx plim init rate nightly --dir 'my studies'; npx plim check 'my studies' --update",
  );
  runProgram(
    "user",
    "git init -q; git add .; git -c user.name=plim -c user.email=plim@example.invalid commit -qm all; actionlint",
  );
  runProgram(".", "git clone -q user clone; rm -r source user");
  const { steps } = parse(sandbox.read("clone/.github/workflows/plim-nightly.yml")).jobs.check;
  const commands = steps.filter((step) => !step.if).flatMap((step) => step.run ?? []);
  expect(sandbox.has("clone/results/.store")).toBe(false);
  expect(runProgram("clone", commands.join("\n"))).toContain("rate: ok");
  expect(sandbox.has("clone/check.xml")).toBe(true);
});

test("a baseline matches on any number of workers", async () => {
  const nu = [
    { family: "power-law", tail: 0.2 },
    { family: "stretched-exponential", shape: 0.4, scale: 2 },
    { family: "fixed", m: 90 },
  ];
  const methods = [
    ...SMALL_SPEC.methods,
    {
      method: ["uniform-mixture", "dyadic"],
      nu,
      heights: { a: 0.5, b: 0.5 },
      draws: 50,
      p: 1.5,
      measures: ["defaults", "lp_radius"],
      data: { model: "binary", f0: ["half", "x^1.7"] },
    },
    { method: "metropolis", nu: nu[0], steps: 5000, burn_in: 100 },
    {
      method: ["nested-tree", "refit-tree"],
      n: 5000,
      r: 1.5,
      data: {
        model: "regression",
        d: 5,
        h: "friedman",
        correlation: 0.3,
        noise: ["normal", { family: "pareto", shape: 1.5 }, { family: "student-t", df: 2.5 }],
      },
    },
  ];
  const sandbox = createSandbox({ "study.yaml": { ...SMALL_SPEC, methods } });
  await sandbox.runCliOrThrow("check", "study.yaml", "--update");
  for (const workers of [1, 3])
    expect((await sandbox.runCliOrThrow("check", "study.yaml", "--workers", workers)).stdout).toContain("study: ok");
});
