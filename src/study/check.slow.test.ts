import { cpSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { BASELINE, createSandboxWithBaseline } from "../testing/baseline-sandbox.js";
import { createProbePlugin, createProbeSpec, createSandbox, ROOT, TINY_SPEC } from "../testing/sandbox.js";

const CHECK = ["check", "study.yaml"];
const RUN = ["run", "study.yaml", "--no-report"];
const NEGATIVE_CLAIM = { says: "Negative", measure: "score", value: { below: 0 } };

function editBaseline(sandbox, edit) {
  const baseline = JSON.parse(sandbox.read(BASELINE));
  edit(baseline.values);
  sandbox.write(BASELINE, JSON.stringify(baseline));
}

function expectFailure(result, text) {
  expect(result).toMatchObject({ status: 1, stdout: expect.stringContaining(text) });
}

test("a check fails instead of creating a missing baseline", async () => {
  const sandbox = createSandbox({ "study.yaml": TINY_SPEC });
  expectFailure(await sandbox.runCli(...CHECK), "there is no baseline");
  expect(sandbox.has(BASELINE)).toBe(false);
});

describe("a baseline value that differs", () => {
  /** Shifts the value at each index by that many standard errors. */
  async function recordWithShifts(...shifts) {
    const sandbox = await createSandboxWithBaseline({ ...TINY_SPEC, replications: 40 });
    editBaseline(sandbox, (values) => {
      for (const [index, shift] of shifts.entries()) values[index].value += shift * values[index].se;
    });
    return sandbox;
  }

  test("in its last bit passes as rounding, on another number of workers", async () => {
    const sandbox = await createSandboxWithBaseline({ ...TINY_SPEC, replications: 40 });
    editBaseline(sandbox, ([first]) => {
      first.value *= 1 + Number.EPSILON;
    });
    expect((await sandbox.runCliOrThrow(...CHECK, "--workers", 3)).stdout).toContain("ok: 14 identical, 1 rounding");
  });

  test("by one standard error passes only with --statistical", async () => {
    const sandbox = await recordWithShifts(0, 1);
    expectFailure(await sandbox.runCli(...CHECK), "1 within Monte Carlo error");
    await sandbox.runCliOrThrow(...CHECK, "--statistical");
  });

  test("by six standard errors is the one failure of --statistical, also in the JUnit file", async () => {
    const sandbox = await recordWithShifts(0, 1, 6);
    expectFailure(await sandbox.runCli(...CHECK, "--statistical", "--junit", "out/junit.xml"), "1 changed");
    expect(sandbox.read("out/junit.xml")).toContain('tests="15" failures="1"');
  });

  test("is listed before values that differ less", async () => {
    const sandbox = await recordWithShifts(0, 1, 6);
    expect((await sandbox.runCli(...CHECK)).stdout).toMatch(/\n {2}changed: .*\n {2}within Monte Carlo error: /s);
  });
});

test("a new seed passes only with --statistical", async () => {
  const sandbox = await createSandboxWithBaseline({ ...TINY_SPEC, replications: 40 });
  expectFailure(await sandbox.runCli(...CHECK, "--seed", 2), "FAILED: changed since the baseline: the seed (1 → 2)\n");
  await sandbox.runCliOrThrow(...CHECK, "--seed", 2, "--statistical");
});

test("a cell that was replaced outside the quick subset fails both --quick and --statistical", async () => {
  const sandbox = await createSandboxWithBaseline({ ...TINY_SPEC, n: [50, 5000] });
  await sandbox.runCliOrThrow(...CHECK, "--quick");
  sandbox.write("study.yaml", { ...TINY_SPEC, n: [50, 6000] });
  for (const option of ["--quick", "--statistical"])
    expectFailure(await sandbox.runCli(...CHECK, option), "changed since the baseline: the setting n[2] (5000 → 6000)");
});

test("a summary.csv of another seed fails the check", async () => {
  const sandbox = await createSandboxWithBaseline();
  await sandbox.runCliOrThrow(...RUN, "--seed", 2);
  expectFailure(await sandbox.runCli(...CHECK, "--quick"), "summary.csv disagrees");
});

test("a check recomputes the replications that are stored", async () => {
  const sandbox = await createSandboxWithBaseline();
  const edit = 'editMeasure(catalog, "rate-function", "psi", () => ({ value: () => 7 }));';
  expectFailure(await sandbox.runCliWithCatalog(edit, ...CHECK), "mean psi");
});

test("a contradicted claim fails the check, except with --quick", async () => {
  const sandbox = await createSandboxWithBaseline(createProbeSpec(), { "probe.ts": createProbePlugin("return u;") });
  sandbox.write("study.yaml", createProbeSpec({ claims: [NEGATIVE_CLAIM] }));
  expect(await sandbox.runCli(...CHECK)).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^study: FAILED: the claim "Negative" is contradicted/),
  });
  await sandbox.runCliOrThrow(...CHECK, "--quick");
});

describe("--update", () => {
  test("stores its replications for the next run", async () => {
    const sandbox = await createSandboxWithBaseline();
    await sandbox.runCliOrThrow(...RUN);
    expect(sandbox.readComputedCount()).toBe(0);
  });

  test("replaces the baseline of another spec of the same name only with --overwrite", async () => {
    const sandbox = await createSandboxWithBaseline(TINY_SPEC, { "other/study.yaml": { ...TINY_SPEC, seed: 2 } });
    const original = sandbox.read(BASELINE);
    expect(await sandbox.runCli("check", "other/study.yaml", "--update")).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/is the baseline of .*--overwrite/),
    });
    expect(sandbox.read(BASELINE)).toBe(original);
    await sandbox.runCliOrThrow("check", "other/study.yaml", "--update", "--overwrite");
    expect(sandbox.read(BASELINE)).not.toBe(original);
  });

  test("replaces a baseline that has a merge conflict", async () => {
    const sandbox = await createSandboxWithBaseline();
    const original = sandbox.read(BASELINE);
    sandbox.write(BASELINE, `<<<<<<< ours\n${original}`);
    await sandbox.runCliOrThrow(...CHECK, "--update");
    expect(sandbox.read(BASELINE)).toBe(original);
  });

  test("accepts a built-in value that has changed only under a new revision", async () => {
    const sandbox = await createSandboxWithBaseline();
    editBaseline(sandbox, ([first]) => {
      first.value *= 1.000001;
    });
    const edited = sandbox.read(BASELINE);
    expectFailure(await sandbox.runCli(...CHECK, "--update"), "revision");
    expect(sandbox.read(BASELINE)).toBe(edited);
    editBaseline(sandbox, ([first]) => {
      first.key = "of an earlier revision";
    });
    await sandbox.runCliOrThrow(...CHECK, "--update");
  });

  test.each([
    ["--seed", 2],
    ["--replications", 9],
  ])("accepts the values of %s %d", async (option, value) => {
    const sandbox = await createSandboxWithBaseline();
    expect((await sandbox.runCliOrThrow(...CHECK, "--update", option, value)).stdout).toContain("ok: wrote");
  });
});

describe("a baseline and a summary of 0.1.0", () => {
  function copyRelease() {
    const sandbox = createSandbox();
    cpSync(`${ROOT}/src/testing/released/0.1.0`, sandbox.dir, { recursive: true });
    return sandbox;
  }

  test.each([[[]], [["--quick"]], [["--statistical", "--seed", 8]]])("pass with the options %j", async (options) => {
    expect((await copyRelease().runCliOrThrow("check", "released.yaml", ...options)).stdout).toContain("released: ok");
  });

  test("detect a changed setting", async () => {
    const sandbox = copyRelease();
    sandbox.write("released.yaml", sandbox.read("released.yaml").replace("k: 3", "k: 4"));
    expectFailure(await sandbox.runCli("check", "released.yaml"), "k = 3");
  });
});

describe("the output of a failed check", () => {
  const SCORE = "return y[0] + u + mode.length;";

  function createSpec({ formula = "x/2", mode = ["a", "b"], replications = 30 } = {}) {
    return createProbeSpec({ data: { model: "binary", f0: { name: "f", formula } }, replications }, { mode });
  }

  /** Records a baseline, overwrites `files`, and checks. */
  async function checkAfterEdit(files, ...options) {
    const sandbox = await createSandboxWithBaseline(createSpec(), { "probe.ts": createProbePlugin(SCORE) });
    for (const [file, content] of Object.entries(files)) sandbox.write(file, content);
    return { sandbox, ...(await sandbox.runCli(...CHECK, ...options)) };
  }

  test("names only the edited formula", async () => {
    const { stdout } = await checkAfterEdit({ "study.yaml": createSpec({ formula: "x/3" }) });
    expect(stdout).toMatch(/^study: FAILED: changed since the baseline: the formula data.f0.formula \(x\/2 → x\/3\)\n/);
    expect(stdout).not.toMatch(/--statistical|model = binary|n = 10/);
  });

  test("pairs a row whose setting was edited with its previous value", async () => {
    const { stdout } = await checkAfterEdit({ "study.yaml": createSpec({ mode: ["a", "cc"] }) });
    expect(stdout).toMatch(
      /of 2 values, 1 with other settings\n.*mean score \(mode = b → mode = cc\)\n +1\.\d+ → 2\.\d+/,
    );
  });

  test("is written as Markdown to the file of --summary", async () => {
    const { sandbox } = await checkAfterEdit(
      { "study.yaml": createSpec({ mode: ["a", "cc"] }) },
      "--summary",
      "ci/page.md",
    );
    expect(sandbox.read("ci/page.md")).toMatch(
      /^## plim check: 1 of 1 failed\n\n {4}study: FAILED: .* methods\[1\].mode\[2\]/,
    );
  });

  test("suggests --statistical after a change in the number of replications", async () => {
    const { stdout } = await checkAfterEdit({ "study.yaml": createSpec({ replications: 40 }) });
    expect(stdout).toMatch(/the number of replications \(30 → 40\)\n.*--statistical/s);
  });

  test("does not suggest --statistical for edited code, even within Monte Carlo error", async () => {
    const { stdout } = await checkAfterEdit({ "probe.ts": createProbePlugin(SCORE.replace("+ u", "+ 1.01 * u")) });
    expect(stdout).toMatch(/^study: FAILED: .* in probe.ts\n.* 2 within Monte Carlo error/);
    expect(stdout).not.toContain("--statistical");
  });

  test("names an edited data file", async () => {
    const code = createProbePlugin(
      'return u * Number(readFileSync("data/k.txt", "utf8"));',
      'import { readFileSync } from "node:fs";',
    );
    const sandbox = await createSandboxWithBaseline(createProbeSpec(), { "probe.ts": code, "data/k.txt": "1" });
    sandbox.write("data/k.txt", "1.01");
    const result = await sandbox.runCli(...CHECK);
    expectFailure(result, "study: FAILED: changed since the baseline: your code or data in data/k.txt\n");
    expect(result.stdout).not.toContain("--statistical");
  });
});
