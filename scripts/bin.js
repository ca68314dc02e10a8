#!/usr/bin/env node
// Node 20 cannot start a TypeScript file, so this loads tsx first.
import process from "node:process";
import { register } from "tsx/esm/api";

register({ tsconfig: false });
const { main } = await import("./riegel.ts");
process.exitCode = await main(process.argv.slice(2));
