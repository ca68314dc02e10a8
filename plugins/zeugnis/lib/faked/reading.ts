/** Reads a file's handlers, shortcuts and functions, whatever its language. */
import { readerOf, type Readers } from "../languages/language.ts";
import type { Repo } from "../languages/repo.ts";
import { jsReading } from "./js_reading.ts";
import type { Handler, Reading, Routine, Shortcut } from "./parts.ts";
import { pythonReading } from "./python_reading.ts";

const READERS: Readers<(repo: Repo, file: string) => Promise<Reading | undefined>> = {
  js(repo, file) {
    const tree = repo.js(file);
    return Promise.resolve(tree && jsReading(tree, repo.text(file)!));
  },
  async py(repo, file) {
    const module = await repo.py(file);
    return module && pythonReading(module, file);
  },
};

export const handlersIn = async (repo: Repo, file: string): Promise<Handler[]> =>
  (await readerOf(READERS, file)?.(repo, file))?.handlers() ?? [];
export const shortcutsIn = async (repo: Repo, file: string): Promise<Shortcut[]> =>
  (await readerOf(READERS, file)?.(repo, file))?.shortcuts() ?? [];
export const routinesIn = async (repo: Repo, file: string): Promise<Routine[]> =>
  (await readerOf(READERS, file)?.(repo, file))?.routines() ?? [];
