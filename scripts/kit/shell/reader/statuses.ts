/** Follows exit statuses through a command, to tell which runs are sure to have succeeded at each point. */
import type { Run, Successes } from "../model.ts";

type Known = Successes | undefined;

/** These can succeed although what they start has failed, or has not run at all. */
const HIDES_STATUS = /^(?:find|fd|xargs|parallel|watch|setsid|script|git|trap|awk|node|python[\d.]*|perl|ruby|php)$/;

export class Statuses {
  /** What has succeeded if the command gets to this point. */
  given: Known;
  /** What has succeeded if the latest status is 0. */
  ifZero: Known;
  /** What was known where the shell may first have left with status 0. */
  private exit?: { known: Known };

  /** Does `work`, in which `run` may start others. */
  within<T>(run: Run, work: () => T): T {
    const { given, exit } = this;
    run.after = this.ifZero = given;
    const result = work();
    // An interpreter that is given a module or a file ends as that does.
    const hides = HIDES_STATUS.test(run.program) && (run.code !== undefined || !/^(?:node|python)/.test(run.program));
    const inner = hides ? given : this.ifZero;
    if (!/^(?:eval|source|\.)$/.test(run.program)) [this.given, this.exit] = [given, exit];
    const leaves = /^(?:exit|return|exec)$/.test(run.program) && !/^[1-9]/.test(run.args[0] ?? "");
    this.ifZero = { run, earlier: inner };
    if (leaves && (run.program !== "exec" || run.args.length)) this.exit ??= { known: this.ifZero };
    return result;
  }

  /** Does `work`, which runs only if `known` has succeeded, or may not run at all. */
  assuming<T>(known: Known, work: () => T): T {
    const { given } = this;
    this.given = this.ifZero = known;
    const result = work();
    this.given = given;
    return result;
  }

  /** Does `work`, whose status says nothing. */
  ignoring<T>(work: () => T): T {
    const result = this.assuming(this.given, work);
    this.ifZero = this.given;
    return result;
  }

  /** Does `work` beside what has run since `given`, where the status is 0 only if that of both is. */
  alongside<T>(work: () => T): T {
    const others = this.ifZero;
    const result = this.inShell(work);
    const own: Run[] = [];
    for (let next = this.ifZero; next && next !== this.given; next = next.earlier) own.unshift(next.run);
    this.ifZero = own.reduce((earlier, run) => ({ run, earlier }), others);
    return result;
  }

  /** Does `work` in a shell of its own, which an `exit` leaves. */
  inShell<T>(work: () => T, known: Known = this.given): T {
    const { exit } = this;
    this.exit = undefined;
    const result = this.assuming(known, work);
    const left = this.exit as typeof exit;
    if (left) this.ifZero = left.known;
    this.exit = exit;
    return result;
  }
}
