// Kept to the end of the run, the scratch projects would fill gigabytes.
import { afterAll } from "vitest";
import { removeTempFolders } from "./projects.ts";

afterAll(removeTempFolders);
