import { defineFirstObservationMethod, formatScript, type Language } from "./languages.js";
import { createProject, type Project, type Spec } from "./project.js";

// Generators of one observation, in the styles in which users obtain random numbers.

export interface GeneratorSource {
  topLevel?: string;
  statements?: string[];
  /** Evaluates to the observation. */
  draw: string;
  /** Its observations may repeat, although its replications are independent. */
  hasTies?: boolean;
}

export interface UnsoundGeneratorSource extends GeneratorSource {
  /** What the error must mention. */
  remedy: RegExp;
}

export const RESEEDING_REMEDY = /seed/;
export const HIDDEN_STATE_REMEDY = /global variable|reproducible: false/;

const MULBERRY32 = `function mulberry32(state) {
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}`;

export const SOUND_GENERATORS: Record<Language["name"], Record<string, GeneratorSource>> = {
  R: {
    seed_at_top_level: { topLevel: "set.seed(2024)\nfixed_design <- runif(1)", draw: "fixed_design + runif(1)" },
    dqrng_attached: { topLevel: "library(dqrng)", draw: "dqrunif(1)" },
    design_under_with_seed: { draw: "withr::with_seed(1, runif(1)) + runif(1)" },
    with_seed_after_draws: { statements: ["noise <- runif(1)"], draw: "noise + withr::with_seed(1, runif(1))" },
    seed_restored_by_hand: {
      statements: [
        "saved <- .Random.seed",
        "set.seed(1)",
        "design <- runif(1)",
        'assign(".Random.seed", saved, envir = globalenv())',
      ],
      draw: "design + runif(1)",
    },
    seed_drawn_from_stream: { statements: ["set.seed(sample.int(1e9, 1))"], draw: "runif(1)" },
    memoized_constant: {
      topLevel: "cached_scale <- NULL",
      statements: ["if (is.null(cached_scale)) cached_scale <<- sqrt(2)"],
      draw: "cached_scale * runif(1)",
    },
    rare_event: { draw: "rbinom(1, 1, 0.01)", hasTies: true },
    observed_data: { draw: "cars$dist[1]", hasTies: true },
  },
  Python: {
    top_level_default_rng: { topLevel: "module_rng = np.random.default_rng()", draw: "module_rng.random()" },
    top_level_seeded_rng: { topLevel: "seeded_rng = np.random.default_rng(42)", draw: "seeded_rng.random()" },
    top_level_random_state: { topLevel: "random_state = np.random.RandomState(0)", draw: "random_state.rand()" },
    top_level_stdlib_random: { topLevel: "stdlib_rng = random.Random(3)", draw: "stdlib_rng.random()" },
    rng_as_default_argument: {
      topLevel: "def draw_default(source=np.random.default_rng(7)):\n    return source.random()",
      draw: "draw_default()",
    },
    rng_inside_object: {
      topLevel:
        "class Sampler:\n    def __init__(self):\n        self.rng = np.random.default_rng(5)\n\nsampler = Sampler()",
      draw: "sampler.rng.random()",
    },
    seed_at_top_level: { topLevel: "np.random.seed(2024)", draw: "np.random.rand()" },
    fixed_design: { draw: "np.random.default_rng(0).random() + rng.random()" },
    seed_drawn_from_stream: { draw: "np.random.default_rng(rng.integers(2**32)).random()" },
    global_seed_drawn_from_stream: { statements: ["np.random.seed(rng.integers(2**32))"], draw: "np.random.rand()" },
    rare_event: { draw: "rng.binomial(1, 0.01)", hasTies: true },
    observed_data: { draw: "2.5", hasTies: true },
  },
  TypeScript: {
    top_level_closure: { topLevel: `${MULBERRY32}\nconst closureRandom = mulberry32(42);`, draw: "closureRandom()" },
    top_level_stream: { topLevel: 'const moduleStream = stream("module");', draw: "moduleStream()" },
    math_random: { draw: "Math.random()" },
    math_random_alias: { topLevel: "const drawUniform = Math.random;", draw: "drawUniform()" },
    design_at_top_level: { topLevel: "const fixedDesign = Math.random();", draw: "fixedDesign + random()" },
    fixed_design: { draw: 'stream("design")() + random()' },
    seed_drawn_from_stream: { draw: "stream(random())()" },
    memoized_constant: { topLevel: "let cachedScale;", draw: "(cachedScale ??= Math.sqrt(2)) * random()" },
    rare_event: { draw: "Number(random() < 0.01)", hasTies: true },
    observed_data: { draw: "2.5", hasTies: true },
  },
};

export const UNSOUND_GENERATORS: Record<Language["name"], Record<string, UnsoundGeneratorSource>> = {
  R: {
    reseeding: { statements: ["set.seed(1)"], draw: "runif(1)", remedy: /set\.seed/ },
    reseeding_in_helper: {
      topLevel: "assign_stratum <- function() {\n  set.seed(1)\n  sample(2, 1)\n}",
      draw: "runif(1) + assign_stratum() + runif(1)",
      remedy: /set\.seed/,
    },
    design_drawn_at_first_use: {
      topLevel: "lazy_design <- NULL",
      statements: ["if (is.null(lazy_design)) lazy_design <<- runif(1)"],
      draw: "lazy_design + runif(1)",
      remedy: HIDDEN_STATE_REMEDY,
    },
    design_drawn_after_noise: {
      topLevel: "late_design <- NULL",
      statements: ["noise <- runif(1)", "if (is.null(late_design)) late_design <<- runif(1)"],
      draw: "late_design + noise",
      remedy: HIDDEN_STATE_REMEDY,
    },
    call_counter: {
      topLevel: "call_count <- 0",
      statements: ["call_count <<- call_count + 1"],
      draw: "call_count + runif(1)",
      remedy: HIDDEN_STATE_REMEDY,
    },
  },
  Python: {
    fixed_seed: { draw: "np.random.default_rng(0).random()", remedy: RESEEDING_REMEDY },
    fixed_random_state: { draw: "np.random.RandomState(0).rand()", remedy: RESEEDING_REMEDY },
    global_reseeding: { statements: ["np.random.seed(0)"], draw: "np.random.rand()", remedy: RESEEDING_REMEDY },
    design_drawn_at_first_use: {
      topLevel: "lazy_design = None",
      statements: ["global lazy_design", "if lazy_design is None:\n    lazy_design = rng.random()"],
      draw: "lazy_design + rng.random()",
      remedy: HIDDEN_STATE_REMEDY,
    },
    system_entropy: { draw: "random.SystemRandom().random()", remedy: HIDDEN_STATE_REMEDY },
  },
  TypeScript: {
    fixed_seed: { draw: 'stream("fixed")()', remedy: RESEEDING_REMEDY },
    design_drawn_at_first_use: {
      topLevel: "let lazyDesign;",
      draw: "(lazyDesign ??= random()) + random()",
      remedy: HIDDEN_STATE_REMEDY,
    },
    design_drawn_after_noise: {
      topLevel: "let lateDesign;",
      draw: "random() + (lateDesign ??= random())",
      remedy: HIDDEN_STATE_REMEDY,
    },
    call_counter: { topLevel: "let callCount = 0;", draw: "++callCount + random()", remedy: HIDDEN_STATE_REMEDY },
    system_entropy: { draw: "crypto.getRandomValues(new Uint32Array(1))[0]", remedy: HIDDEN_STATE_REMEDY },
  },
};

export const REPLICATION_COUNT = 24;

/** Each key of `generators` fills the column `model`, and its function is named `generate_<key>`. */
export function createGeneratorProject(
  language: Language,
  generators: Record<string, GeneratorSource>,
  { dataKeys = {}, ...overrides }: Spec & { dataKeys?: Spec } = {},
): Project {
  const script = `study.${language.extension}`;
  const parameters = ["n", ...language.randomParameters];
  const parts = Object.entries(generators).flatMap(([name, { topLevel, statements, draw }]) => {
    const fields = { y: language.formatVector([draw]) };
    return [topLevel, language.defineFunction({ name: `generate_${name}`, parameters, statements, fields })];
  });
  return createProject(
    { [script]: formatScript(language, ...parts, defineFirstObservationMethod(language)) },
    {
      replications: REPLICATION_COUNT,
      data: Object.keys(generators).map((name) => ({ name, generate: `${script}#generate_${name}`, ...dataKeys })),
      methods: [{ estimate: `${script}#get_first` }],
      ...overrides,
    },
  );
}
