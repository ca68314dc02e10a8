/** `#kit/project.ts` under the names that version 0.1.0 gave it. */
import { LAYOUT } from "../project/layout.ts";

export * from "../project/project.ts";
export const MANIFEST: string = LAYOUT.manifest;
