/** What a lens is: it sees each record once, as they stream past, and then reports. */
import type { Tone } from "#kit/page.ts";
import type { Environment } from "#kit/places.ts";
import type { Project } from "#kit/project.ts";

/** A record of telemetry or of the trace. Other fields come from a file, and may be of any type. */
export interface Entry {
  ts: string;
  event: string;
  actor: string;
  session: string;
  [field: string]: unknown;
}

export interface Scope {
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

export interface Report {
  /** The finding, in one sentence. */
  verdict: string;
  tone: Tone;
  figures?: [label: string, value: string | number][];
  /** What the page shows in place of `figures`. */
  tiles?: Report["figures"];
  /** One without rows is left out. */
  tables: Table[];
  /** The JSON form, without `lens`, `days` and `not_measured`. */
  data: Record<string, unknown>;
  notMeasured: string[];
}

export interface Reader {
  /** By event. A telemetry record's event is its hook's name. */
  on?: Record<string, (entry: Entry) => void>;
  /** Every record of the trace. */
  trace?(entry: Entry): void;
  report(): Report | Promise<Report>;
}

export interface Lens {
  /** For `--lens`. */
  name: string;
  /** What reports call it, if not `name`. */
  title?: string;
  /** A lens that throws, here or later, is named as failed. */
  open(scope: Scope): Reader;
}
