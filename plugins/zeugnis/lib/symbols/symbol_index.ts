/** Where each function, class and type is defined. The auditors share one copy, which one of them builds. */
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { ancestorsOf, findAll, JS_FILE, lineOf, type t } from "#kit/formats/js_ast.ts";
import { createExclusive, entriesOf, peek, removeFile, statOf } from "#kit/fs/files.ts";
import { isAliveProcess } from "#kit/fs/locks.ts";
import { Refusal } from "#kit/util/errors.ts";
import { sha256 } from "#kit/util/hash.ts";
import { join } from "#kit/util/path.ts";
import { mask } from "#kit/util/secrets.ts";
import { functionIn, keyOf } from "../contract/js_signature.ts";
import type { Unchecked } from "../findings/summary.ts";
import { fieldOf, nodesIn, parentsOf, type PyNode } from "../languages/python.ts";
import { Repo } from "../languages/repo.ts";
import { outputPath, writeOutput } from "../output.ts";
import { isIn } from "../languages/language.ts";

export const INDEX = "symbol_index/index.json";
const VERSION = 1;
const POLL_MS = 50;
/** A lock this old is abandoned even if its process id is in use, as ids are handed out again. */
const MAX_BUILD_MS = 5 * 60_000;
const MAX_SIGNATURE_LENGTH = 300;
const JS_KINDS: Record<string, string> = {
  FunctionDeclaration: "function",
  VariableDeclarator: "function",
  AssignmentExpression: "function",
  ClassDeclaration: "class",
  ClassMethod: "method",
  ClassProperty: "method",
  ObjectMethod: "method",
  TSInterfaceDeclaration: "type",
  TSTypeAliasDeclaration: "type",
  TSEnumDeclaration: "type",
};

export interface Definition {
  /** With its class, as in `Shop.buy`. */
  name: string;
  kind: string;
  file: string;
  line: number;
  signature: string;
}

export interface SymbolIndex {
  version: number;
  fingerprint: string;
  unchecked: Unchecked[];
  symbols: Definition[];
}

const oneLine = (text: string): string => mask(text).replace(/\s+/g, " ").trim().slice(0, MAX_SIGNATURE_LENGTH);

function jsSymbols(file: string, text: string, tree: t.File): Definition[] {
  return findAll(tree.program, ({ type }) => JS_KINDS[type]).flatMap((node) => {
    const { id, init, left } = node as t.VariableDeclarator & { left?: t.MemberExpression };
    const [kind, fn] = [JS_KINDS[node.type], functionIn(init ?? node)];
    const own = ((id ?? left?.property) as t.Identifier | undefined)?.name ?? keyOf(node);
    if (!own || (!fn && kind !== "class" && kind !== "type")) return [];
    const owner = kind === "method" ? (ancestorsOf(node)[1] as t.ClassDeclaration).id?.name : undefined;
    const end = (fn ?? node as t.ClassDeclaration).body?.start ?? node.end!;
    const signature = oneLine(text.slice(node.start!, end));
    return [{ name: owner ? `${owner}.${own}` : own, kind, file, line: lineOf(node), signature }];
  });
}

function pythonSymbols(file: string, text: string, module: PyNode): Definition[] {
  return nodesIn(module, ["function_definition", "class_definition"]).map((node) => {
    const owners = parentsOf(node).filter(({ type }) => type === "class_definition").reverse();
    return {
      name: [...owners, node].map((each) => fieldOf(each, "name")!.text).join("."),
      kind: node.type === "class_definition" ? "class" : owners.length ? "method" : "function",
      file,
      line: node.line,
      signature: oneLine(text.slice(node.start, fieldOf(node, "body")!.start)),
    };
  });
}

async function build(repo: Repo, files: string[], fingerprint: string): Promise<SymbolIndex> {
  const symbols = await repo.each(files, async (file, text) => {
    const [module, tree] = isIn("py", file) ? [await repo.py(file)] : [undefined, repo.js(file)];
    return module ? pythonSymbols(file, text, module) : tree ? jsSymbols(file, text, tree) : [];
  });
  const head = { version: VERSION, fingerprint, unchecked: repo.notChecked };
  // One symbol a line, for agents that have only Grep.
  const lines = symbols.map((symbol) => JSON.stringify(symbol)).join(",\n");
  writeOutput(repo.root, INDEX, `${JSON.stringify(head).slice(0, -1)},"symbols":[\n${lines}\n]}\n`);
  return { ...head, symbols };
}

function stored(root: string, fingerprint: string): SymbolIndex | undefined {
  const text = peek(outputPath(root, INDEX), Infinity);
  try {
    return text?.startsWith(`{"version":${VERSION},"fingerprint":"${fingerprint}"`) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

function isHeld(path: string): boolean {
  const pid = Number(/"pid":(\d+)/.exec(peek(path) ?? "")?.[1]);
  return isAliveProcess(pid) && Date.now() - (statOf(path)?.mtimeMs ?? 0) <= MAX_BUILD_MS;
}

/**
 * Returns the way to release it, or nothing while another holds it. A dead builder's lock is passed over for the next
 * number rather than removed, because two waiters that both removed it could both get in.
 */
function tryLock(root: string): (() => void) | undefined {
  const folder = outputPath(root, "symbol_index");
  const pathOf = (turn: number): string => join(folder, `build-${turn}.lock`);
  const turns = entriesOf(folder).flatMap(({ name }) => /^build-(\d{1,9})\.lock$/.exec(name)?.[1] ?? []).map(Number);
  const last = Math.max(0, ...turns);
  const own = JSON.stringify({ version: VERSION, pid: process.pid });
  if (isHeld(pathOf(last)) || !createExclusive(pathOf(last + 1), own)) return undefined;
  return () => [...turns, last + 1].forEach((turn) => removeFile(pathOf(turn)));
}

/** The index of the files as they are now. Of racing callers one builds it, and the others wait and reuse it. */
export async function symbolIndex(root: string): Promise<{ index: SymbolIndex; built: boolean }> {
  const repo = new Repo(root);
  const files = repo.files.filter((file) => JS_FILE.test(file) || isIn("py", file));
  const fingerprint = sha256(files.map((file) => `${file}\0${sha256(repo.text(file) ?? "")}`).join("\0"));
  for (const giveUp = Date.now() + 2 * MAX_BUILD_MS; Date.now() < giveUp; await sleep(POLL_MS)) {
    const ready = stored(root, fingerprint);
    if (ready) return { index: ready, built: false };
    const release = tryLock(root);
    if (!release) continue;
    try {
      const meanwhile = stored(root, fingerprint);
      return { index: meanwhile ?? await build(repo, files, fingerprint), built: !meanwhile };
    } finally {
      release();
    }
  }
  throw new Refusal(`${outputPath(root, INDEX)}: other processes have kept it locked for ten minutes`);
}
