/** What a lens is: it sees each record once, as they stream past, and then reports. */
import type { Environment } from "#kit/fs/real_path.ts";
import type { Project } from "#kit/project/project.ts";
import type { Tone } from "#kit/report/page.ts";

/** A record of telemetry or of the trace. Other fields come from a file, and may be of any type. */
export interface LoggedEvent {
  ts: string;
  event: string;
  actor: string;
  session: string;
  [field: string]: unknown;
}

export interface LensInput {
  project: Project;
  env: Environment;
  cwd: string;
  /** The rig and its plugins. */
  units: string[];
  days: number;
  /** The start of the period, in ISO form. Earlier records never reach a lens. */
  since: string;
  /** How many rows a ranking has. */
  top: number;
  /** One of the script's options, such as `prices` or `transcripts`. */
  option(name: string): string | undefined;
}

export interface Table {
  title: string;
  heads: string[];
  rows: (string | number)[][];
  /** The column of numbers that the page draws as bars. */
  bars?: number;
}

export interface LensReport {
  /** The finding, in one sentence. */
  verdict: string;
  tone: Tone;
  figures?: [label: string, value: string | number][];
  /** What the page shows in place of `figures`. */
  tiles?: LensReport["figures"];
  /** One without rows is left out. */
  tables: Table[];
  /** The JSON form, without `lens`, `days` and `not_measured`. */
  data: Record<string, unknown>;
  notMeasured: string[];
}

export interface Reader {
  /** By event. A telemetry record's event is its hook's name. */
  on?: Record<string, (entry: LoggedEvent) => void>;
  /** Every record of the trace. */
  trace?(entry: LoggedEvent): void;
  report(): LensReport | Promise<LensReport>;
}

export interface Lens {
  /** For `--lens`. */
  name: string;
  /** What reports call it, if not `name`. */
  title?: string;
  /** A lens that throws, here or later, is named as failed. */
  open(scope: LensInput): Reader;
}
