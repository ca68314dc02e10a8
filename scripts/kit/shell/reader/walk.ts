/** Walks bash's syntax tree in the order of execution, through every branch. */
import * as bash from "unbash";
import type { Environment } from "../../fs/real_path.ts";
import { matcher } from "../../globs/shell_patterns.ts";
import { parseShell } from "../dialects/zsh.ts";
import { isKnown, type ProgramTable, type Source, TooComplex, UNKNOWN } from "../model.ts";
import { hidesValues } from "../programs/redactions.ts";
import { comparison } from "./comparison.ts";
import { behindTest } from "./existence.ts";
import { type Expander, fieldsOf, hereDocText, textOf } from "./expand.ts";
import { type Launcher, launchProgram } from "./launch.ts";
import { COST, ShellRecorder } from "./recorder.ts";
import { fork, settle, type ShellScope } from "./scope.ts";
import type { ScriptFiles } from "./script_files.ts";

/** After this many rounds, a loop's body is read only once more, with an unknown item. */
const MAX_ROUNDS = 500;

interface Streams {
  stdin: string | undefined;
  output: string[];
}

const KEEP_LINES = ["cat", "grep", "sort", "head"];

type Walkable = bash.ParsedScript | bash.CompoundList | bash.Statement | bash.PipelineNode | bash.AndOr;

/** A test is expected to go either way. Any other command is expected to succeed. */
function isTest(node: bash.PipelineNode): boolean {
  return node.type === "TestCommand" || (node.type === "Command" && ["[", "test"].includes(node.name?.value ?? ""));
}

/** Whether this leaves the shell with a status other than 0, when it follows a `||`. */
function givesUp(node: bash.PipelineNode | bash.AndOr, isAlone = true): boolean {
  if (node.type === "BraceGroup") return node.body.commands.slice(-1).some(({ command }) => givesUp(command, false));
  if (node.type !== "Command" || node.name?.value !== "exit") return false;
  const status = node.args[0]?.type === "Word" ? node.args[0].value : "$?";
  return /^[1-9]\d?$/.test(status) || (isAlone && status === "$?");
}

export class Walker implements Expander, Launcher {
  readonly report = new ShellRecorder();
  private readonly calling = new Set<string>();
  private traps: string[] = [];

  constructor(public env: Environment, readonly extra: ProgramTable, readonly scripts?: ScriptFiles) {}

  uses(variable: string): void {
    this.report.flow.noteVariable(variable);
  }

  nested<T>(work: () => T): T {
    return this.report.nested(work);
  }

  charge(characters: number): void {
    this.report.charge(characters);
  }

  /** Reads a shell's code, and then the traps that the code has set. */
  read(code: string, scope: ShellScope, streams: Streams = { stdin: undefined, output: [] }): ShellScope[] {
    this.charge(code.length);
    const outer = this.traps;
    this.traps = [];
    try {
      const outcomes = this.walk(parseShell(code), scope, streams);
      const { statuses } = this.report;
      const { ifZero } = statuses;
      for (const trap of this.traps.splice(0)) for (const each of outcomes) this.evaluate(trap, this.fork(each), "");
      statuses.ifZero = ifZero;
      return outcomes;
    } finally {
      this.traps = outer;
    }
  }

  evaluate(code: string, scope: ShellScope, stdin: string | undefined): string {
    if (!isKnown(code)) this.report.unknown("part of the code that a shell is given");
    const output: string[] = [];
    Object.assign(scope, this.nested(() => this.read(code, scope, { stdin, output }))[0]);
    return output.join("");
  }

  substitute(script: bash.ParsedScript | undefined, scope: ShellScope): string {
    if (!script) throw new TooComplex("it is nested too deeply to parse");
    const output: string[] = [];
    const { flow } = this.report;
    flow.note(flow.capture(() => this.nested(() => this.aside(script, scope, { stdin: undefined, output }))));
    return output.join("");
  }

  pipeHolding(content: string): string {
    const path = `/dev/fd/${100 + this.report.contents.size}`;
    this.report.contents.set(path, content);
    return path;
  }

  scan(node: bash.SyntaxNode, scope: ShellScope): void {
    // `1+2+3+...` parses as a deep tree, so only brackets count towards the limit on nesting.
    const pending = [node];
    for (let next = pending.pop(); next; next = pending.pop()) {
      bash.forEachChild(next, (child) => {
        if (child.type === "Script") this.substitute(child, scope);
        else if (/Group|Expansion/.test(child.type)) this.nested(() => this.scan(child, scope));
        else pending.push(child);
      });
    }
  }

  private fork(scope: ShellScope): ShellScope {
    this.charge((scope.variables.size + scope.functions.size) * COST.variable);
    return fork(scope);
  }

  /** Walks what runs in a shell of its own, and whose status nothing looks at. */
  private aside(node: Walkable, scope: ShellScope, streams: Streams): void {
    const { statuses } = this.report;
    statuses.ignoring(() => statuses.inShell(() => this.walk(node, this.fork(scope), streams)));
  }

  private sequence(nodes: readonly Walkable[], scopes: ShellScope[], streams: Streams): ShellScope[] {
    return nodes.reduce((each, node) => settle(each.flatMap((scope) => this.walk(node, scope, streams))), scopes);
  }

  /** Any one of the bodies may run, or with `optional` none of them. The last `then` of an `if` runs only if the latest status is 0. */
  private branches(
    bodies: Walkable[],
    optional: boolean,
    scope: ShellScope,
    streams: Streams,
    of?: bash.If,
  ): ShellScope[] {
    const { statuses } = this.report;
    const { given, ifZero } = statuses;
    const tested = (of?.elif.at(-1) ?? of)?.then;
    const outcomes = bodies.flatMap((body) => {
      const walk = (): ShellScope[] =>
        statuses.assuming(body === tested ? ifZero : given, () => this.walk(body, this.fork(scope), streams));
      return of ? behindTest(of.clause, body === of.then, scope, this, walk) : walk();
    });
    streams.output.push(UNKNOWN);
    return settle(optional || bodies.length === 0 ? [...outcomes, scope] : outcomes);
  }

  private rounds(
    items: string[],
    scope: ShellScope,
    round: (item: string, scope: ShellScope) => ShellScope[],
  ): ShellScope[] {
    let scopes = [scope];
    for (const [index, item] of items.entries()) {
      const last = index >= MAX_ROUNDS || (index > 0 && !this.report.canUnroll);
      if (last) this.report.unknown("the later rounds of a long loop");
      scopes = settle(scopes.flatMap((each) => round(last ? UNKNOWN : item, each)));
      if (last) break;
    }
    return scopes;
  }

  private walk(node: Walkable, scope: ShellScope, streams: Streams): ShellScope[] {
    const { statuses } = this.report;
    switch (node.type) {
      case "Script":
        for (const { message } of node.errors ?? []) {
          if (/nesting|depth/i.test(message)) throw new TooComplex("it is nested too deeply to parse");
        }
        if (node.errors?.length) this.report.unknown(`part of it is not valid bash (${node.errors[0].message})`);
        return this.sequence(node.commands, [scope], streams);
      case "CompoundList":
        return this.sequence(node.commands, [scope], streams);
      case "Statement":
        statuses.ifZero = statuses.given;
        if (!node.background) return this.walk(node.command, scope, streams);
        this.aside(node.command, scope, streams);
        return [scope];
      case "AndOr":
        return this.andOr(node, scope, streams);
      case "Pipeline":
        return node.prefixes.some(({ type }) => type === "Negation")
          ? statuses.ignoring(() => this.pipeline(node, scope, streams))
          : this.pipeline(node, scope, streams);
      case "Command":
        return this.command(node, scope, streams);
      case "Redirected":
        return this.redirected(node.redirects, "", scope, streams, (inner) => this.walk(node.command, scope, inner));
      case "Function":
        scope.functions.set(node.name.value, node.body);
        return [scope];
      case "BraceGroup":
        return this.nested(() => this.walk(node.body, scope, streams));
      case "Subshell":
        this.nested(() => statuses.inShell(() => this.walk(node.body, this.fork(scope), streams)));
        return [scope];
      default:
        return this.nested(() => statuses.ignoring(() => this.compound(node, scope, streams)));
    }
  }

  private compound(node: bash.CompoundCommand | bash.Coproc, scope: ShellScope, streams: Streams): ShellScope[] {
    switch (node.type) {
      case "Coproc":
        this.aside(node.body, scope, streams);
        return [scope];
      case "If": {
        const arms = [node, ...node.elif];
        const results = arms.map(({ clause }) => this.scripts?.isReading ? comparison(clause, scope, this) : undefined);
        const bodies = [...arms.map((arm) => arm.then), ...(node.else ? [node.else] : [])]
          .filter((_, at) => results[at] !== false && !results.slice(0, at).includes(true));
        const tested = this.sequence(arms.map((arm) => arm.clause), [scope], streams);
        return settle(tested.flatMap((each) => this.branches(bodies, !node.else, each, streams, node)));
      }
      case "Case": {
        const word = textOf(node.word, scope, this);
        const patterns = node.items.map((item) => item.pattern.map((each) => textOf(each, scope, this)));
        // A script is run for one of its subcommands, and must not be refused for another.
        const decides = this.scripts?.isReading && isKnown(word + patterns.join());
        const taken = node.items.filter((_, at) => !decides || patterns[at].some((each) => matcher(each)(word)));
        return this.branches(taken.slice(0, decides ? 1 : undefined).map((item) => item.body), true, scope, streams);
      }
      case "For":
      case "Select": {
        let items: string[] = [];
        const sources = this.report.flow.gather(() => {
          items = node.wordlist?.flatMap((word) => fieldsOf(word, scope, this)) ?? scope.args.slice(1);
        });
        this.report.flow.assign(node.name.value, sources);
        return this.rounds(items.length ? items : [UNKNOWN], scope, (item, each) => {
          each.variables.set(node.name.value, [item]);
          return this.walk(node.body, each, streams);
        });
      }
      case "While": {
        const lines = streams.stdin?.split("\n").filter(Boolean) ?? [];
        return this.rounds(lines.length ? lines : [UNKNOWN], scope, (line, each) => {
          const tested = this.walk(node.clause, each, { ...streams, stdin: line });
          return this.sequence([node.body], tested, { ...streams, stdin: UNKNOWN });
        });
      }
      case "ArithmeticFor":
        for (const part of [node.initialize, node.test, node.update]) if (part) this.scan(part, scope);
        scope.sourced = true;
        return this.walk(node.body, scope, streams);
      default:
        this.scan(node, scope);
        return [scope];
    }
  }

  private andOr({ commands, operators }: bash.AndOr, scope: ShellScope, streams: Streams): ShellScope[] {
    let scopes = this.walk(commands[0], scope, streams);
    const skipped: ShellScope[] = [];
    const { statuses } = this.report;
    operators.forEach((operator, index) => {
      const next = commands[index + 1];
      const { ifZero } = statuses;
      const stops = operator === "||" && givesUp(next);
      const follow = (from: ShellScope[], into: Streams): ShellScope[] => {
        const work = (): ShellScope[] => this.sequence([next], from, into);
        if (operator === "&&") return statuses.assuming(ifZero, work);
        return stops ? statuses.inShell(work) : statuses.ignoring(work);
      };
      const eitherWay = isTest(commands[index]);
      if (operator === "&&" || eitherWay) {
        if (eitherWay) skipped.push(...scopes.map((each) => this.fork(each)));
        scopes = behindTest(commands[index], operator === "&&", scope, this, () => follow(scopes, streams));
      } else {
        // The right side of `||` is read for its effects. Its changes to the shell's state and its output are dropped.
        const start = skipped.length ? skipped : scopes;
        follow(settle(start).map((each) => this.fork(each)), { ...streams, output: [] });
      }
      if (stops) statuses.given = statuses.ifZero = ifZero;
    });
    return settle([...scopes, ...settle(skipped)]);
  }

  private pipeline({ commands }: bash.Pipeline, scope: ShellScope, streams: Streams): ShellScope[] {
    if (commands.length === 1) return this.walk(commands[0], scope, streams);
    let passed = streams.stdin;
    const { runs, accesses } = this.report.shell;
    /** The index of the first access whose content still passes through the pipe unchanged. */
    let flowing = accesses.length;
    const { flow, statuses } = this.report;
    let feeders = flow.input;
    for (const command of commands) {
      const output: string[] = [];
      const [started, own] = [runs.length, accesses.length];
      const work = (): unknown => this.walk(command, this.fork(scope), { stdin: passed, output });
      const stage = (): unknown =>
        flow.withInput(feeders, () => scope.pipefail ? statuses.alongside(work) : statuses.inShell(work));
      if (command === commands.at(-1)) stage();
      else feeders = flow.capture(stage);
      passed = output.join("");
      const run = runs.length === started + 1 ? runs[started] : undefined;
      if (run && hidesValues(run)) {
        for (const access of accesses.slice(flowing, own)) if (access.kind === "read") access.namesOnly = true;
      }
      if (!run || !passed || !KEEP_LINES.includes(run.program) || run.args.some((arg) => /^-\w*o|^--o/.test(arg))) {
        flowing = accesses.length;
      }
      this.charge(passed.length);
    }
    streams.output.push(passed ?? "");
    return [scope];
  }

  private redirected(
    redirects: readonly bash.Redirection[],
    program: string,
    scope: ShellScope,
    streams: Streams,
    body: (streams: Streams) => ShellScope[],
  ): ShellScope[] {
    if (redirects.length === 0) return body(streams);
    const { cwd } = scope;
    const by = program ? `${program}'s redirection` : "a redirection";
    const inner: Streams = { stdin: streams.stdin, output: [] };
    const targets: { path: string; takesOutput: boolean; replaces: boolean }[] = [];
    const { flow } = this.report;
    let input: Source[] = flow.input;
    for (const redirect of redirects) {
      if (redirect.type === "HereDoc") input = flow.gather(() => inner.stdin = hereDocText(redirect, scope, this));
      else if (!redirect.target) continue;
      else if (redirect.type === "HereString") {
        input = flow.gather(() => inner.stdin = `${textOf(redirect.target!, scope, this)}\n`);
      } else {
        const { operator, descriptor, target } = redirect;
        let paths: string[] = [];
        const sources = flow.gather(() => paths = fieldsOf(target, scope, this));
        for (const path of paths) {
          if (operator.endsWith("&") && /^\d*-?$/.test(path)) continue;
          if (operator[0] === "<") {
            this.report.access("read", by, cwd, path);
            input = path.startsWith("/dev/fd/") ? sources : [{ file: this.report.resolve(cwd, path) }];
            inner.stdin = this.report.contents.get(this.report.resolve(cwd, path)) ?? UNKNOWN;
          }
          const takesOutput = !descriptor || (descriptor.type === "FileDescriptor" && descriptor.value === 1);
          if (operator.includes(">")) {
            targets.push({ path, takesOutput, replaces: !operator.endsWith(">>") && operator !== "<>" });
          }
        }
      }
    }
    let outcomes: ShellScope[] = [];
    const start = (): unknown => outcomes = flow.withInput(input, () => body(inner));
    const diverts = targets.some(({ path, takesOutput }) =>
      takesOutput && !/^\/dev\/(?:tty|stdout|stderr)$/.test(path)
    );
    const writers = diverts ? flow.capture(start) : void start();
    const output = inner.output.join("");
    for (const { path, takesOutput, replaces } of targets) {
      this.report.access("write", by, cwd, path, {
        content: takesOutput ? output : UNKNOWN,
        replaces,
        writers: takesOutput ? writers : undefined,
      });
    }
    if (!targets.some(({ takesOutput }) => takesOutput)) streams.output.push(output);
    return outcomes;
  }

  private assign({ name, value, append, index }: bash.Assignment, scope: ShellScope): string {
    const before = append ? scope.variables.get(name) ?? [] : [];
    let values: string[] = [];
    const sources = this.report.flow.gather(() => {
      if (append) this.uses(name);
      values = value.type === "ArrayValue"
        ? [...before, ...value.elements.flatMap((word) => fieldsOf(word, scope, this))]
        : [(before[0] ?? "") + textOf(value, scope, this)];
    });
    this.report.flow.assign(name, sources);
    if (index) textOf(index, scope, this);
    this.charge(values.length);
    scope.variables.set(name, index ? [UNKNOWN] : values);
    return values[0] ?? "";
  }

  private command(node: bash.Command, scope: ShellScope, streams: Streams): ShellScope[] {
    this.charge(node.suffix.length * COST.variable + COST.word);
    const { accesses } = this.report.shell;
    const earlier = accesses.length;
    const { flow } = this.report;
    let argv: string[] = [];
    const sources = flow.gather(() => {
      argv = [...(node.name ? [node.name] : []), ...node.args].flatMap((arg) =>
        arg.type === "Word" ? fieldsOf(arg, scope, this) : [`${arg.name}=${this.assign(arg, scope)}`]
      );
    });
    if (argv[0] === "export" || argv[0] === "env") {
      for (const access of accesses.slice(earlier)) {
        access.loaded = true;
      }
    }
    const assignments = node.prefix.filter((item) => item.type === "Assignment");
    const target = argv.length && assignments.length ? this.fork(scope) : scope;
    const env = Object.fromEntries(assignments.map((item) => [item.name, this.assign(item, target)]));
    return this.redirected(node.redirects, argv[0]?.split("/").at(-1) ?? "", scope, streams, (inner) => {
      const body = scope.functions.get(argv[0]);
      if (body && !this.calling.has(argv[0])) return this.callFunction(body, argv, env, scope, inner);
      if (argv[0] === "trap" && argv.length > 2) this.traps.push(argv[argv[1] === "--" ? 2 : 1]);
      if (argv[0] === "read") {
        const names = argv.slice(1).filter((arg) => arg[0] !== "-");
        // Split at `=`, the first variable gets a setting's name and none of its value.
        names.forEach((name, at) =>
          flow.assign(name, at === 0 && names.length > 1 && env.IFS === "=" ? [] : flow.input)
        );
      }
      flow.words = sources;
      if (argv.length) inner.output.push(launchProgram(argv, scope, env, inner.stdin, this));
      else if (node.redirects.some(({ operator }) => operator === "<")) inner.output.push(inner.stdin ?? UNKNOWN);
      flow.words = [];
      return [scope];
    });
  }

  private callFunction(
    body: Walkable,
    argv: string[],
    env: Record<string, string>,
    scope: ShellScope,
    streams: Streams,
  ): ShellScope[] {
    const { args, ended } = scope;
    for (const [name, value] of Object.entries(env)) {
      scope.variables.set(name, [value]);
      scope.exported.add(name);
    }
    scope.args = argv;
    this.calling.add(argv[0]);
    const { statuses } = this.report;
    const outcomes = statuses.assuming(statuses.given, () => this.walk(body, scope, streams));
    this.calling.delete(argv[0]);
    return outcomes.map((each) => Object.assign(each, { args, ended }));
  }
}
