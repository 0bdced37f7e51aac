import { existsSync, globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { readPage } from "../testing/manual.js";
import { createSandbox } from "../testing/sandbox.js";
import { installPackages } from "./testing/installation.js";
import { PYTHON, R } from "./testing/sessions.js";

// The packages are built and installed once, so all their tests are in this file. Node is not on their PATH.

const MANUAL = "docs/r-and-python.md";
const getFixture = (file) => join(import.meta.dirname, "testing", file);

let installation: Awaited<ReturnType<typeof installPackages>>;
beforeAll(async () => {
  installation = await installPackages();
});
afterAll(() => installation?.remove());

/** Returns the standard output, and fails unless the exit status is 0. */
function runProgram(sandbox, program, argv, env = {}) {
  const { status, stdout, stderr } = sandbox.exec(program, argv, { ...installation.env, ...env });
  expect(status, `${stdout}\n${stderr}`).toBe(0);
  return stdout;
}

/** R finds the package only through .libPaths() in the session. */
function addLibrary(client, code) {
  return client === R ? `.libPaths(c(${JSON.stringify(installation.library)}, .libPaths()))\n${code}` : code;
}

function runSession(sandbox, client, code, ...argv) {
  const file = `session.${client.extension}`;
  sandbox.write(file, `${addLibrary(client, code)}\n`);
  return runProgram(sandbox, client === R ? "Rscript" : installation.python, [file, ...argv]);
}

function defineStudy(client, { shift = 1, extraFunctions = "" } = {}) {
  return [client.prelude, client.functions(shift), extraFunctions, client.spec].join("\n");
}

function runWithStudy(sandbox, client, code, options = {}) {
  return runSession(sandbox, client, `${defineStudy(client, options)}\n${code}`);
}

function runConsoleScript(sandbox, ...argv) {
  const interpreters = { PLIM_RSCRIPT: undefined, PLIM_PYTHON: undefined };
  return runProgram(sandbox, join(installation.environment, "bin/plim"), argv, interpreters);
}

function listExamples(page, { fence }) {
  const examples = [...readPage(page).matchAll(new RegExp(`^\`\`\`${fence}\\n(.*?)^\`\`\``, "gms"))].map(
    ([, code]) => code,
  );
  expect(examples.length).toBeGreaterThan(0);
  return examples;
}

/** Returns the outputs of each cell. */
function runNotebook(sandbox, client, cells) {
  const kernel =
    client === R
      ? ["R", "--slave", "-e", "IRkernel::main()", "--args", "{connection_file}"]
      : [installation.python, "-m", "ipykernel_launcher", "-f", "{connection_file}"];
  sandbox.write("cells.json", JSON.stringify(cells.map((code, i) => (i === 0 ? addLibrary(client, code) : code))));
  const env = { IPYTHONDIR: sandbox.getPath("ipython") };
  return JSON.parse(
    runProgram(sandbox, installation.python, [getFixture("run_notebook.py"), "cells.json", ...kernel], env),
  );
}

test("Node is not on the PATH of these tests", () => {
  expect(createSandbox().exec("sh", ["-c", "command -v node"], installation.env).stdout).toBe("");
});

describe.each([R, PYTHON])("the $language package", (client) => {
  test("runs the README's example", () => {
    expect(runSession(createSandbox(), client, listExamples("README.md", client)[0])).toMatch(
      /rmse +0\.2 +320 +0\.0[5-7]/,
    );
  });

  test("runs the manual's examples in Jupyter, with progress, verdicts and figures", () => {
    const outputs = runNotebook(createSandbox(), client, listExamples(MANUAL, client));
    expect(outputs.flat().filter(({ type }) => type === "error")).toEqual([]);
    const [study, debugging] = outputs.map((cell) => JSON.stringify(cell));
    expect(study).toContain("200/200 replications");
    expect(study).toContain("claim held: The error falls");
    expect(study).toContain("image/svg+xml");
    expect(debugging).toContain("the resample is too high");
  });

  test("keeps the finished replications after an interrupt in Jupyter", () => {
    const definitions = `${defineStudy(client, { extraFunctions: client.slowFunctions })}\n${client.slowSpec}`;
    const outputs = runNotebook(createSandbox(), client, [definitions, "run() # interrupt", client.printComputed]);
    expect(JSON.stringify(outputs[1])).toContain("Interrupted");
    const computedCount = Number(outputs[2].find(({ name }) => name === "stdout").text);
    expect(computedCount).toBeGreaterThan(0);
    expect(computedCount).toBeLessThan(400);
  });

  test.each(client === R ? ["global", "frame"] : ["source", "bytecode"])(
    "captures each case in the mode %s",
    (mode) => {
      const sandbox = createSandbox();
      const output =
        client === R
          ? runProgram(sandbox, "Rscript", [getFixture("capture-cases.R"), mode], { R_LIBS: installation.library })
          : runProgram(sandbox, installation.python, [getFixture("capture_cases.py"), mode]);
      const lines = output.trim().split("\n");
      expect(lines.length).toBeGreaterThan(20);
      expect(lines.filter((line) => !line.endsWith("\tok"))).toEqual([]);
    },
  );

  test("gives the bytes that the command gives for the same functions in a file", () => {
    const file = `functions.${client.extension}`;
    const sandbox = createSandbox({
      [file]: `${client.functions(1)}\n`,
      "file.yaml": {
        ...{ replications: 12, n: [20, 5], truth: 0, measures: "bias", allow_failures: 0.9 },
        data: { name: "normal", generate: `${file}#generate`, arm: ["treated", "control"] },
        methods: [{ estimate: `${file}#shifted` }, { estimate: `${file}#fragile` }],
      },
    });
    runWithStudy(sandbox, client, client.printComputed);
    runConsoleScript(sandbox, "run", "file.yaml", "--no-report", "--workers", "1");
    expect(sandbox.read("results/study/replications.csv")).toBe(sandbox.read("results/file/replications.csv"));
  });

  test("recomputes only the method whose constant has changed since an earlier session", () => {
    const sandbox = createSandbox();
    const countComputed = (shift) => Number(runWithStudy(sandbox, client, client.printComputed, { shift }));
    const readBias = () => sandbox.readCsv("results/study/summary.csv").find(({ method }) => method === "shifted").mean;
    expect(countComputed(1)).toBe(96);
    const firstBias = readBias();
    expect(countComputed(1)).toBe(0);
    expect(countComputed(3)).toBe(48);
    expect(readBias() - firstBias).toBeCloseTo(2, 12);
  });

  test("returns typed data frames, with rows for failed replications", () => {
    runWithStudy(createSandbox(), client, client.checkTables);
  });

  test("combines shards, whose saved spec the command can report on", () => {
    const sandbox = createSandbox();
    runWithStudy(sandbox, client, client.runShards);
    runConsoleScript(sandbox, "report", "results/.specs/study.yaml");
    expect(sandbox.read("results/study/report.html")).toContain("add_shift");
  });

  test("reports an edit in the check", () => {
    runWithStudy(createSandbox(), client, client.checkBaseline);
  });

  test("raises errors that name the option, the key or the variable", () => {
    const output = runWithStudy(createSandbox(), client, client.printErrors);
    for (const message of client.expectedErrors) expect(output).toContain(message);
  });

  test("uses the session's interpreter and libraries", () => {
    runWithStudy(createSandbox(), client, client.checkLibraries);
  });

  test("repeats a value and an error bit for bit after load_replication", () => {
    runWithStudy(createSandbox(), client, client.checkDebugging);
  });

  test.each(["plim", "node", "bundle", "node_modules"])("has the licences of %s", (name) => {
    const [directory] = globSync(
      join(client === R ? installation.library : installation.environment, "**/runtime/licenses"),
    );
    expect(readFileSync(join(directory, `${name}.txt`), "utf8")).toContain("Permission is hereby granted");
  });
});

test("the manual's R examples run under Rscript", () => {
  expect(runSession(createSandbox(), R, listExamples(MANUAL, R).join("\n"))).toContain("claim held: The error falls");
});

test("a knitr document shows the verdicts and the figures, and no progress", () => {
  const sandbox = createSandbox({ "paper.Rmd": `\`\`\`{r study}\n${listExamples(MANUAL, R)[0]}\`\`\`\n` });
  runSession(sandbox, R, 'knitr::knit("paper.Rmd", envir = new.env(), quiet = TRUE)');
  const document = sandbox.read("paper.md");
  expect(document).toContain("claim held: The error falls");
  expect(document).not.toContain("/200 replications");
  expect(sandbox.read(/!\[\]\(<(.+)>\)/.exec(document)[1])).toContain("<svg");
});

test("the bundled runtime runs a TypeScript plugin, and writes PNG and PDF figures", () => {
  const sandbox = createSandbox();
  runConsoleScript(sandbox, "init", "plugin");
  runConsoleScript(sandbox, "run", "nearest-neighbours.yaml", "--replications", "2", "--format", "png,pdf");
  const files = sandbox.list("results/nearest-neighbours/figures").join();
  expect(files).toContain(".png");
  expect(files).toContain(".pdf");
});

test("R CMD check finds nothing", () => {
  // With a repository, the check downloads its index to look for cyclic dependencies.
  const sandbox = createSandbox({ profile: "options(repos = character())\n" });
  const env = { R_PROFILE_USER: sandbox.getPath("profile") };
  runProgram(sandbox, "R", ["CMD", "check", "--no-manual", installation.archive], env);
  expect(sandbox.read("plim.Rcheck/00check.log")).toMatch(/^Status: OK$/m);
});

test("the wheel's type hints pass mypy in strict mode", () => {
  const [directory] = globSync(join(installation.environment, "lib/*/site-packages/plim"));
  expect(existsSync(join(directory, "py.typed"))).toBe(true);
  runProgram(createSandbox(), installation.python, [
    "-m",
    "mypy",
    "--strict",
    join(import.meta.dirname, "python/plim"),
  ]);
});
