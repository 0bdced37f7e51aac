import { z } from "zod";
import { prior } from "../data/prior.js";
import type { Method } from "../methods/method.js";
import { isRate, PERFORMANCE_MEASURES } from "../metrics/estimators/performance-measures.js";
import { bestSchema } from "../metrics/kinds/best.js";
import { failureFractionSchema } from "../metrics/kinds/complete-cases.js";
import type { FunctionFamilies } from "../spec/deserialize-settings.js";
import { replicationsSchema, sampleSizeSchema } from "../spec/schema/config.js";
import {
  acceptsRange,
  BOOLEAN_WORDS,
  type Family,
  getShape,
  introspectSetting,
  type Setting,
} from "../spec/schema/introspect.js";
import { where } from "../spec/schema/selection-keys.js";
import type { Catalog } from "./catalog.js";
import { scenarioFileSchema } from "./conditions/scenarios.js";
import { configSchema } from "./config.js";
import { METHOD_ROLES } from "./function-entries.js";
import { NAMED_FORMULA_SHAPE } from "./sweeps/function-settings.js";
import { rangeSchema } from "./sweeps/range.js";

type Schema = Record<string, unknown>;
type Shape = Record<string, z.ZodType>;

const TEXT = { type: "string" };
const NUMBER = { type: "number" };
const TEXT_MAP = { type: "object", required: ["text"], properties: { text: TEXT }, additionalProperties: false };
const BOOLEAN_WORD_PATTERN = `^(${Object.keys(BOOLEAN_WORDS)
  .map((word) => word.replace(/./g, (letter) => `[${letter}${letter.toUpperCase()}]`))
  .join("|")})$`;

function createListSchema(items: Schema): Schema {
  return { type: "array", items, minItems: 1 };
}

function allowList(schema: Schema): Schema {
  return { anyOf: [schema, createListSchema(schema)] };
}

/** Returns zod's own JSON Schema, for a value that the expander does not interpret. */
function convertZodSchema(schema: z.ZodType): Schema {
  const options = { target: "draft-7", io: "input", unrepresentable: "any" } as const;
  const { $schema: _, role: __, ...converted } = z.toJSONSchema(schema, options);
  return converted;
}

/** A map whose `key` names one of `choices`, or several if `allowsList`. The map must match the schema of each. */
function createDiscriminatedSchema(key: string, choices: [name: string, Schema][], allowsList: boolean): Schema {
  const name = { enum: choices.map(([choice]) => choice) };
  const matchChoice = (choice: string): Schema => ({
    anyOf: [{ const: choice }, { type: "array", contains: { const: choice } }],
  });
  return {
    type: "object",
    required: [key],
    properties: { [key]: allowsList ? allowList(name) : name },
    allOf: choices.map(([choice, schema]) => ({
      if: { required: [key], properties: { [key]: matchChoice(choice) } },
      // biome-ignore lint/suspicious/noThenProperty: a keyword of JSON Schema
      then: schema,
    })),
  };
}

/** An entry that names a plain function. Any other key is a setting of that function. */
function createFunctionEntrySchema(role: string, keys: Record<string, Schema>): Schema {
  const reference = { ...TEXT, pattern: "\\.([Rr]|[Pp][Yy]|[cm]?[jt]s)#.+$", description: "FILE#FUNCTION" };
  return {
    type: "object",
    required: [role],
    properties: { [role]: allowList(reference), name: { anyOf: [TEXT, NUMBER] }, ...keys },
  };
}

/** Writes the JSON Schemas of settings. It has one case for each `Form`, as the Expander has. */
class SchemaWriter {
  readonly definitions: Record<string, Schema> = {};
  private readonly sweepReferences = new Map<Setting, Schema>();
  private readonly rangeReference = this.addDefinition("range", () => this.writeMap(getShape(rangeSchema), false));

  constructor(private readonly functions: FunctionFamilies) {}

  /** Adds a definition, and returns a reference to it. `write` receives that reference too, so a schema can be recursive. */
  addDefinition(name: string, write: (self: Schema) => Schema): Schema {
    const self = { $ref: `#/definitions/${name}` };
    this.definitions[name] = write(self);
    return self;
  }

  writeMap(shape: Shape, allowsSweeps: boolean, extraProperties: Record<string, Schema> = {}): Schema {
    const fields = Object.entries(shape).map(([key, schema]) => [key, this.writeSetting(schema, allowsSweeps)]);
    return {
      type: "object",
      properties: { ...extraProperties, ...Object.fromEntries(fields) },
      required: Object.keys(shape).filter((key) => introspectSetting(shape[key]).required),
      additionalProperties: false,
    };
  }

  writeSetting(schema: z.ZodType, allowsSweeps: boolean): Schema {
    const setting = introspectSetting(schema);
    const values = allowsSweeps ? this.writeSweep(setting) : this.writeSingleValue(setting, false);
    return { description: setting.description, default: setting.inputDefault, allOf: [values] };
  }

  /** A value, a range, or a list of these. Lists nest to any depth, because a YAML alias may put one list inside another. */
  private writeSweep(setting: Setting): Schema {
    const existing = this.sweepReferences.get(setting);
    if (existing) return existing;
    return this.addDefinition(`sweep${this.sweepReferences.size}`, (self) => {
      this.sweepReferences.set(setting, self);
      return {
        anyOf: [
          this.writeSingleValue(setting, true),
          ...(acceptsRange(setting.form) ? [this.rangeReference] : []),
          createListSchema(self),
        ],
      };
    });
  }

  private writeSingleValue({ form, schema }: Setting, allowsSweeps: boolean): Schema {
    switch (form.kind) {
      case "number":
      case "point":
        return { anyOf: [convertZodSchema(schema), TEXT] };
      case "true-function":
        return this.writeTrueFunction(Object.keys(form.presets), allowsSweeps);
      case "function-of-n":
      case "formula-text":
        return { anyOf: [TEXT, NUMBER] };
      case "switch":
        return { anyOf: [{ type: "boolean" }, { ...TEXT, pattern: BOOLEAN_WORD_PATTERN }] };
      case "text":
        return { anyOf: [convertZodSchema(schema), NUMBER] };
      case "list": {
        const items = this.writeSingleValue(form.element, false);
        return { anyOf: [items, { ...convertZodSchema(schema), items }] };
      }
      case "map":
        return this.writeMap(getShape(form.schema), allowsSweeps);
      case "families":
        return this.writeFamilies(form.key, [...form.families], allowsSweeps);
      case "short-or-map":
        return {
          anyOf: [this.writeSingleValue(form.short, allowsSweeps), this.writeSingleValue(form.map, allowsSweeps)],
        };
      case "choice":
      case "other":
        return convertZodSchema(schema);
    }
  }

  private writeFamilies(key: string, families: [string, Family][], allowsSweeps: boolean): Schema {
    const withoutRequiredSettings = families.filter(([, { shape }]) =>
      Object.values(shape).every((field) => !introspectSetting(field).required),
    );
    const maps = families.map(([name, { schema, shape }]): [string, Schema] => [
      name,
      { description: schema.description, ...this.writeMap(shape, allowsSweeps, { [key]: {} }) },
    ]);
    return {
      anyOf: [
        ...withoutRequiredSettings.map(([name]) => ({ const: name })),
        createDiscriminatedSchema(key, maps, allowsSweeps),
      ],
    };
  }

  private writeTrueFunction(presets: string[], allowsSweeps: boolean): Schema {
    const families = [...this.functions.values()].map(({ name, description, settings }): [string, Schema] => [
      name,
      { description, ...this.writeMap(getShape(settings), allowsSweeps, { function: {} }) },
    ]);
    return {
      anyOf: [
        { ...TEXT, examples: [...presets, ...this.functions.keys()] },
        NUMBER,
        this.writeMap(NAMED_FORMULA_SHAPE, false),
        createDiscriminatedSchema("function", families, false),
        this.writeMap(getShape(prior.settings), allowsSweeps),
      ],
    };
  }
}

/** A JSON Schema of specs, for editors. It accepts every valid spec, and rejects those with structural errors. */
export function createJsonSchema(catalog: Catalog): Schema {
  const writer = new SchemaWriter(catalog.functions);
  const { methods, models } = catalog.listDefinitions();
  const n = writer.writeSetting(sampleSizeSchema, true);
  const data = writer.addDefinition("data", (self) => {
    const maps = models.map(({ name, description, settings }): [string, Schema] => [
      name,
      { description, ...writer.writeMap(getShape(settings), true, { model: {}, reproducible: { type: "boolean" } }) },
    ]);
    const modelName = { enum: models.map(({ name }) => name) };
    return {
      anyOf: [
        createDiscriminatedSchema("model", maps, false),
        createFunctionEntrySchema("generate", {}),
        { ...createFunctionEntrySchema("response", { model: modelName }), required: ["model", "response"] },
        createListSchema(self),
      ],
    };
  });
  const best = writer.writeSetting(bestSchema, false);
  const rates = Object.keys(PERFORMANCE_MEASURES).filter(isRate);
  const writeMethodEntry = ({ name, description, settings, measureSettings, measures }: Method): [string, Schema] => {
    const entryKeys = {
      method: {},
      n,
      data,
      replications: writer.writeSetting(replicationsSchema, false),
      best,
      reproducible: { type: "boolean" },
      allow_failures: writer.writeSetting(failureFractionSchema, false),
      measures: allowList({ enum: ["defaults", ...new Set([...Object.keys(measures), ...rates])] }),
    };
    const shape = { ...getShape(settings), ...getShape(measureSettings) };
    return [name, { description, ...writer.writeMap(shape, true, entryKeys) }];
  };
  const method = writer.addDefinition("method", () => ({
    anyOf: [
      { enum: methods.map(({ name }) => name) },
      createDiscriminatedSchema("method", methods.map(writeMethodEntry), true),
      ...METHOD_ROLES.map((role) =>
        createFunctionEntrySchema(role, {
          n,
          data,
          replications: writer.writeSetting(replicationsSchema, false),
          best,
          measures: allowList(TEXT),
        }),
      ),
    ],
  }));
  const paramValue = {
    anyOf: [writer.writeSetting(z.number(), true), { type: ["boolean", "null", "array"] }, TEXT_MAP],
  };
  const params = { type: ["object", "null"], additionalProperties: paramValue };
  const scenarios = {
    description: "a table with one choice of params in each row: a CSV file, or a list of maps",
    anyOf: [TEXT, convertZodSchema(scenarioFileSchema), createListSchema({ ...params, type: "object" })],
  };
  const exclude = {
    description: "the cells to omit: those that match a map of columns and values, or for which a formula is true",
    ...allowList({ anyOf: [TEXT, convertZodSchema(where)] }),
  };
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "A plim study",
    ...writer.writeMap(getShape(configSchema), false, {
      n,
      params,
      scenarios,
      exclude,
      data,
      methods: allowList(method),
    }),
    required: ["methods"],
    patternProperties: { "^\\.": {} },
    definitions: writer.definitions,
  };
}
