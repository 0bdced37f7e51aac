// Builds the YAML text of small specs, with one top-level key on each line, so that tests can assert error positions.

const BASE_SPEC = {
  replications: "2",
  n: "20",
  data: "{ model: binary, f0: 0.5 }",
  methods: "[{ method: rate-function, alpha: 1, measures: psi }]",
};

/** The values of `overrides` are YAML text. A key that BASE_SPEC lacks starts on line 5. */
export function formatSpec(overrides = {}) {
  return Object.entries({ ...BASE_SPEC, ...overrides })
    .map(([key, value]) => `${key}: ${value}\n`)
    .join("");
}

export function withMethod(nameAndSettings) {
  return { methods: `[{ method: ${nameAndSettings} }]` };
}

export function withF0(value) {
  return { data: `{ model: binary, f0: ${value} }` };
}
