/**
 * What a mutation tool must offer to be driven. An adapter only describes commands and reads files: the steps run
 * the commands, time-boxed, and apply mutants themselves, so that no proof rests on the tool.
 */
import type { Environment } from "#kit/fs/real_path.ts";
import type { Mutant, Shard, Unmeasured } from "./formats.ts";

export { type Mutant, type Shard, type Status } from "./formats.ts";

export interface Workspace {
  /** The user's project: read it for installed tools, never write to it. */
  root: string;
  /** A marked copy of the shard's commit. Commands run here. */
  copy: string;
  shard: Shard;
  env: Environment;
}

export interface Command {
  argv: string[];
  /** Added to the environment. */
  env?: Environment;
}

export interface ToolOutput {
  /** Those that a cut-off run did not reach are `notChecked`. The steps drop what lies outside `shard.lines`. */
  mutants: Mutant[];
  /** Code of which the tool makes no mutants. */
  unmeasured: Unmeasured[];
}

export interface Adapter {
  name: string;
  /** Whether the file is in the tool's language. Tests are told apart elsewhere. */
  mutates(file: string): boolean;
  /** The tool's version, or "unknown". Throws a Refusal with the install command when something is missing. */
  locate(workspace: Omit<Workspace, "copy">): string;
  /** Writes the tool's settings into a fresh copy, naming only this shard. */
  configure(workspace: Workspace): void;
  /** Whether the copy holds traces of a run. */
  hasRun(copy: string): boolean;
  command(workspace: Workspace, workers: number): Command;
  progress?(copy: string): { done: number; total: number } | undefined;
  /**
   * The tool's own word, from a finished or cut-off copy; undefined when it got nowhere. It may read only the shard's
   * source files and `outputs`, as the rest of a copy is removed once it is collected.
   */
  read(copy: string, shard: Shard): ToolOutput | undefined | Promise<ToolOutput | undefined>;
  /** The files or folders that `read` needs, relative to the copy. */
  outputs(shard: Shard): string[];
  /** Runs these test files (none: all) on the copy's source, without the tool. Exit 0 is a pass, exit 1 a failure. */
  testCommand(workspace: Workspace, tests: string[]): Command;
}
