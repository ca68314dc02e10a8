/** Declarations and helpers for takt's selftests. */
import { utimesSync } from "node:fs";
import type { Scratch } from "#kit/testing/scratch.ts";
import { join } from "#kit/util/path.ts";
import { DECLARATION, readDeclaration } from "../declaration.ts";
import { writeMarker } from "../markers.ts";

export const UI = { id: "ui", paths: ["*.tsx"], require: ".takt/reviewed", reason: "The design comes first" };
export const REVIEW = { marker: ".takt/reviewed", after: "design:review", evidence: { path: "docs/review.md" } };

export const textOf = (json: unknown): string => `# Beats\n\n\`\`\`json\n${JSON.stringify(json, null, 2)}\n\`\`\`\n`;

/** The files of a project with one beat, which is UI with these changes. */
export function declared(beat: object = {}, top: object = {}): Record<string, string> {
  return { [DECLARATION]: textOf({ beats: [{ ...UI, ...beat }], ...top }) };
}

export function backdate({ root }: Scratch, ...paths: string[]): void {
  const then = Date.now() / 1000 - 60;
  for (const path of paths) utimesSync(join(root, path), then, then);
}

/** Leaves the first step as its hook would. */
export function earn(project: Scratch): void {
  const declaration = readDeclaration(project.root);
  const [{ place, evidence }] = declaration.steps;
  project.write({ [evidence.path]: "Approved.\n" });
  writeMarker(declaration, place, { by: "design:review", tree: project.root });
}
