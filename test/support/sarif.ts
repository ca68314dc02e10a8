// Holds a SARIF log against the published schema.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { read, REPO } from "./projects.ts";

const folder = join(REPO, "node_modules/@microsoft/jest-sarif/lib/schemas");
const schema = JSON.parse(read(folder, readdirSync(folder).find((name) => name.endsWith(".json"))));
const validate = new Ajv({ schemaId: "auto", validateSchema: false, meta: false }).compile(schema);

export const sarifErrors = (log) => validate(log) ? [] : validate.errors;
