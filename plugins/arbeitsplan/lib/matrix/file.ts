/** Reads a matrix file, and fingerprints all that a cell's outcome depends on. */
import { Buffer } from "node:buffer";
import { readdirSync, readlinkSync } from "node:fs";
import { readDocument } from "#kit/formats/json_documents.ts";
import { filled, type Infer, oneOrMany, problemsOf, whole, withKnownSpelling, z } from "#kit/formats/schema.ts";
import { exists, isFolder, readBytes, readText, statOf } from "#kit/fs/files.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { contentHash, sha256 } from "#kit/util/hash.ts";
import { basename, dirname, join, resolve } from "#kit/util/path.ts";

const MAX_CELLS = 5000;
const MAX_TREE_ENTRIES = 50_000;
const MAX_FILE_BYTES = 2 ** 28;
/** Linux takes 128 KiB in one argument. */
const MAX_PROMPT_BYTES = 120_000;
const UNHASHED = [".git", "__pycache__", ".DS_Store"];
const PLUGIN_PARTS = [".claude-plugin/plugin.json", "skills", "commands", "agents", "hooks", "workflows"];

const text = filled().check(z.refine((value) => !value.includes("\0"), { error: "must not hold a NUL character" }));
const id = z.string().check(
  z.refine((value) => /^[\p{L}\p{N}][\p{L}\p{N} ._+-]{0,59}$/u.test(value), {
    error: "expected up to 60 letters, digits, spaces or ._+-, starting with a letter or digit",
  }),
);
const graderSchema = z.strictObject({
  contains: z.optional(text),
  notContains: z.optional(text),
  equals: z.optional(text),
  regex: z.optional(text),
  check: z.optional(text),
  ignoreCase: z.optional(z.boolean()),
});
const caseSchema = z.strictObject({ id, prompt: text, fixture: z.optional(text), graders: z.array(graderSchema) });
const armSchema = z.strictObject({
  id,
  plugins: z.optional(oneOrMany(text)),
  model: z.optional(text),
  promptPrefix: z.optional(text),
  systemPrompt: z.optional(text),
  systemPromptFile: z.optional(text),
});
const schema = z.strictObject({
  version: z.literal(1),
  description: z.optional(z.string()),
  repeats: whole(1, 1000),
  arms: z.array(armSchema),
  cases: z.array(caseSchema),
  model: z.optional(text),
  parallel: z.optional(whole(1, 32)),
  timeoutSeconds: z.optional(whole(1, 86_400)),
  maxCallUsd: z.optional(z.number().check(z.refine((usd) => usd > 0, { error: "must be above 0" }))),
  allowedTools: z.optional(oneOrMany(text)),
  managedPlugins: z.optional(oneOrMany(text)),
});

export type Grader = Infer<typeof graderSchema>;

export interface Case extends Infer<typeof caseSchema> {
  fingerprint: string;
}

export interface Arm {
  id: string;
  plugins: string[];
  model?: string;
  promptPrefix?: string;
  systemPrompt?: string;
  fingerprint: string;
}

/** Its paths are absolute. */
export interface Matrix {
  file: string;
  results: string;
  repeats: number;
  arms: Arm[];
  cases: Case[];
  parallel: number;
  timeoutMs: number;
  maxCallUsd?: number;
  allowedTools: string[];
  managedPlugins: string[];
}

const listOf = (value: string | string[] = []): string[] => [value].flat();
const fingerprintOf = (...parts: unknown[]): string => sha256(JSON.stringify(parts)).slice(0, 12);

export const promptOf = (arm: Arm, { prompt }: Case): string =>
  arm.promptPrefix ? `${arm.promptPrefix}${/\s$/.test(arm.promptPrefix) ? "" : " "}${prompt}` : prompt;

function treeHash(root: string, leftOut: string[]): string {
  const parts: unknown[] = [];
  const seen = new Set<string>();
  const visit = (path: string): void => {
    if (leftOut.includes(path) || UNHASHED.includes(basename(path))) return;
    if (parts.length >= MAX_TREE_ENTRIES) throw new Error(`${root} holds more than ${MAX_TREE_ENTRIES} entries`);
    const stat = statOf(path);
    const link = statOf(path, false)?.isSymbolicLink() && readlinkSync(path);
    const content = stat?.isFile() && [contentHash(readBytes(path, MAX_FILE_BYTES)!), stat.mode & 0o100];
    parts.push([path.slice(root.length), link, content]);
    if (!stat?.isDirectory() || seen.has(realPath(path))) return;
    seen.add(realPath(path));
    for (const name of readdirSync(path).sort()) visit(join(path, name));
  };
  visit(root);
  return fingerprintOf(parts);
}

function checkGraders(graders: Grader[]): void {
  if (graders.length === 0) throw new Error("needs a grader");
  for (const { ignoreCase: _, ...grader } of graders) {
    if (Object.keys(grader).length !== 1) {
      throw new Error("each grader needs exactly one of contains, notContains, equals, regex and check");
    }
    if (grader.regex) new RegExp(grader.regex, "m");
  }
}

/** Throws a Refusal that lists the problems. */
export function readMatrix(path: string, out?: string): Matrix {
  const value = withKnownSpelling(schema, readDocument(path));
  const problems = problemsOf(schema, value);
  const refuseProblems = (): void => {
    if (problems.length) throw new Refusal([`${path} is not a valid matrix:`, ...problems].join("\n  "));
  };
  refuseProblems();
  const written = value as Infer<typeof schema>;
  const cells = written.repeats * written.arms.length * written.cases.length;
  if (cells > MAX_CELLS) problems.push(`${cells} cells are more than the limit of ${MAX_CELLS}`);
  refuseProblems();

  const file = realPath(path);
  const results = realPath(out ?? `${file.replace(/\.jsonc?$/i, "")}.results`);
  const allowedTools = listOf(written.allowedTools);
  const hashes = new Map<string, string>();
  const hashOf = (folder: string): string =>
    hashes.get(folder) ?? hashes.set(folder, treeHash(folder, [file, results])).get(folder)!;
  const folderAt = (name: string): string => {
    const folder = realPath(resolve(dirname(file), name));
    if (!isFolder(folder)) throw new Error(`${folder}: no such folder`);
    return folder;
  };
  const each = <T extends { id: string }, R>(key: string, items: T[], read: (item: T) => R): R[] => {
    if (items.length === 0) problems.push(`${key}: must not be empty`);
    // Ids name folders, and some file systems fold case.
    const ids = items.map((item) => item.id.toLowerCase());
    return items.flatMap((item, index) => {
      try {
        if (ids.indexOf(ids[index]) < index) throw new Error(`the id "${item.id}" is used twice`);
        return [read(item)];
      } catch (error) {
        problems.push(`${key}.${index}: ${messageOf(error)}`);
        return [];
      }
    });
  };

  const arms = each("arms", written.arms, (arm): Arm => {
    const plugins = [...new Set(listOf(arm.plugins).map(folderAt))];
    const hollow = plugins.find((folder) => !PLUGIN_PARTS.some((part) => exists(join(folder, part))));
    if (hollow) throw new Error(`${hollow} is not a plugin: it has none of ${PLUGIN_PARTS.join(", ")}`);
    const promptFile = arm.systemPromptFile && resolve(dirname(file), arm.systemPromptFile);
    const fromFile = promptFile && readText(promptFile, MAX_PROMPT_BYTES)?.replaceAll("\r\n", "\n");
    if (promptFile && (!fromFile?.trim() || fromFile.includes("\0"))) {
      throw new Error(`${promptFile}: missing, empty or not text`);
    }
    const systemPrompt = [arm.systemPrompt, fromFile].filter(Boolean).join("\n\n") || undefined;
    if (Buffer.byteLength(systemPrompt ?? "") > MAX_PROMPT_BYTES) {
      throw new Error(`the system prompt is longer than ${MAX_PROMPT_BYTES} bytes`);
    }
    const own = { model: arm.model ?? written.model, promptPrefix: arm.promptPrefix, systemPrompt };
    return { ...own, id: arm.id, plugins, fingerprint: fingerprintOf(own, plugins.map(hashOf), allowedTools) };
  });
  const longestPrefix = Math.max(0, ...arms.map((arm) => Buffer.byteLength(arm.promptPrefix ?? "")));
  const cases = each("cases", written.cases, (item): Case => {
    checkGraders(item.graders);
    if (longestPrefix + Buffer.byteLength(item.prompt) > MAX_PROMPT_BYTES) {
      throw new Error(`the prompt is longer than ${MAX_PROMPT_BYTES} bytes; put the text in a fixture`);
    }
    const fixture = item.fixture && folderAt(item.fixture);
    const graders = item.graders.map((grader) => Object.entries(grader).sort());
    return { ...item, fixture, fingerprint: fingerprintOf(item.prompt, graders, fixture && hashOf(fixture)) };
  });
  refuseProblems();
  return {
    file,
    results,
    repeats: written.repeats,
    arms,
    cases,
    parallel: written.parallel ?? 4,
    timeoutMs: (written.timeoutSeconds ?? 300) * 1000,
    maxCallUsd: written.maxCallUsd,
    allowedTools,
    managedPlugins: listOf(written.managedPlugins),
  };
}
