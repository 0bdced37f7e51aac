import { describe } from "vitest";
import { defineRegressionRoleTests } from "../testing/user-studies/regression-roles.js";

describe.each(["R", "py"] as const)("in a .%s file", (extension) => defineRegressionRoleTests(extension));
