/** Follows where text goes within a command: through pipes, substitutions, variables and redirections. */
import { isKnown, type Run, type Source } from "../model.ts";

/** These turn their input into another program's arguments. */
const SPREADS_INPUT = ["xargs", "parallel"];

export class Flow {
  /** Where the standard input of the next run comes from. */
  input: Source[] = [];
  /** Where the words of the next run come from. */
  words: Source[] = [];
  private parent: Run | undefined;
  /** The runs whose output nothing has taken yet. */
  private readonly writing: Run[] = [];
  private gathered = new Set<Source>();
  private readonly origins = new Map<string, Source[]>();

  /** Does `work`, which expands words, and returns where their text comes from. */
  gather(work: () => void): Source[] {
    const outer = this.gathered;
    const own = this.gathered = new Set();
    work();
    this.gathered = outer;
    return [...own];
  }

  note(sources: Source[]): void {
    for (const source of sources) this.gathered.add(source);
  }

  noteVariable(name: string): void {
    if (!this.origins.has(name)) this.origins.set(name, [{ variable: name }]);
    this.note(this.origins.get(name)!);
  }

  assign(name: string, sources: Source[]): void {
    this.origins.set(name, sources);
  }

  /** Does `work`, which starts programs, and returns those whose output the caller thereby takes. */
  capture(work: () => void): Run[] {
    const start = this.writing.length;
    work();
    const writers = this.writing.splice(start);
    for (const run of writers) run.isCaptured = true;
    return writers;
  }

  withInput<T>(input: Source[], work: () => T): T {
    const outer = this.input;
    this.input = input;
    try {
      return work();
    } finally {
      this.input = outer;
    }
  }

  /** Notes a run's sources, and does `work`, in which it may start others. */
  within<T>(run: Run, work: () => T): T {
    const { parent, input } = this;
    const spreads = !!parent && SPREADS_INPUT.includes(parent.program);
    // What is unknown in a word that a wrapper passes on came from the wrapper's own words.
    const inherits = !!parent && this.words.length === 0 && (spreads || !run.args.every(isKnown));
    run.parent = parent;
    run.builtFrom = inherits ? [...parent.builtFrom!, ...spreads ? parent.fedBy! : []] : this.words;
    run.fedBy = spreads ? [] : input;
    this.words = [];
    this.writing.push(run);
    this.parent = run;
    try {
      return work();
    } finally {
      this.parent = parent;
    }
  }
}
