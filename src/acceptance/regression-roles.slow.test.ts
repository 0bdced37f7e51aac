import { defineRegressionRoleTests } from "../testing/user-studies/regression-roles.js";

defineRegressionRoleTests("ts");
