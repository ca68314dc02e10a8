/** A plugin's hook registrations. One invalid entry unloads the whole plugin, and nothing says so. */
import { isObject } from "#kit/formats/schema.ts";
import { messageOf } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { lineAt } from "#kit/util/text.ts";
import { EVENTS, meantAs, TOOLS } from "./host.ts";
import { MANIFEST, type Plugin, type ReportFinding } from "./plugins.ts";
import { checkPaths } from "./scripts.ts";

const HANDLER: Record<string, string> = {
  type: "string",
  command: "string",
  args: "array",
  prompt: "string",
  url: "string",
  timeout: "number",
  async: "boolean",
  asyncRewake: "boolean",
  rewakeMessage: "string",
  rewakeSummary: "string",
  once: "boolean",
  if: "string",
  shell: "string",
  model: "string",
  statusMessage: "string",
  onFailure: "string",
  headers: "object",
  allowedEnvVars: "array",
  server: "string",
  tool: "string",
  input: "object",
};
const NEEDS: Record<string, string> = {
  command: "command",
  prompt: "prompt",
  agent: "prompt",
  http: "url",
  mcp_tool: "tool",
};

const typeOf = (value: unknown): string => Array.isArray(value) ? "array" : value === null ? "null" : typeof value;

class Registration {
  constructor(private readonly plugin: Plugin, private readonly file: string, private readonly report: ReportFinding) {}

  private lineOf(word: unknown): number {
    const text = this.plugin.text(this.file);
    return lineAt(text, text.indexOf(JSON.stringify(word)));
  }

  private wrong(word: unknown, message: string): void {
    this.report("hook-type", this.file, this.lineOf(word), `${message}, so Claude Code does not load the plugin`);
  }

  private keys(value: object, known: string[], kind: string): void {
    for (const key of Object.keys(value).filter((each) => !known.includes(each))) {
      const meant = meantAs(key, known);
      this.report(
        "hook-key",
        this.file,
        this.lineOf(key),
        `unknown ${kind} "${key}"${meant ? `; did you mean "${meant}"?` : ""}`,
        meant ? "error" : "warning",
      );
    }
  }

  private matcher(matcher: string, event: string): void {
    const fault = (message: string): void => this.report("hook-matcher", this.file, this.lineOf(matcher), message);
    if (/^[\w|, -]*$/.test(matcher)) {
      for (const name of /ToolUse|^Permission/.test(event) ? matcher.split(/[|,]/).map((each) => each.trim()) : []) {
        if (meantAs(name, TOOLS)) {
          fault(`"${name}" matches no tool, as names are exact; did you mean "${meantAs(name, TOOLS)}"?`);
        }
      }
    } else if (/^[A-Z]\w+\([^|]*\)$/.test(matcher)) {
      fault(`a matcher sees only the tool's name, so ${matcher} never matches; use "if"`);
    } else {
      try {
        new RegExp(matcher.replace(/^\*$/, ""));
      } catch (error) {
        fault(messageOf(error));
      }
    }
  }

  private handler(handler: unknown, event: string): void {
    if (!isObject(handler)) return this.wrong(event, `a hook of ${event} is not an object`);
    this.keys(handler, Object.keys(HANDLER), "key");
    for (const [key, value] of Object.entries(handler)) {
      if (Object.hasOwn(HANDLER, key) && typeOf(value) !== HANDLER[key]) {
        this.wrong(key, `"${key}" must be of type ${HANDLER[key]}`);
      }
    }
    const needed = Object.hasOwn(NEEDS, String(handler.type)) ? NEEDS[String(handler.type)] : undefined;
    if (!needed || !(needed in handler)) {
      this.wrong(
        handler.type ?? event,
        needed ? `"${needed}" is missing` : `"type" must be one of ${Object.keys(NEEDS).join(", ")}`,
      );
    }
    checkPaths(
      this.plugin,
      this.file,
      this.lineOf(handler.command),
      [handler.command, handler.args].flat().join(" "),
      this.report,
    );
  }

  events(hooks: unknown): void {
    if (!isObject(hooks)) return this.wrong("hooks", 'the events must stand in an object under "hooks"');
    this.keys(hooks, EVENTS, "event");
    for (const [event, groups] of Object.entries(hooks)) {
      for (const group of Array.isArray(groups) ? groups : [undefined]) {
        if (!isObject(group) || !Array.isArray(group.hooks)) {
          return this.wrong(event, `${event} must be a list of { "matcher", "hooks": [...] }`);
        }
        this.keys(group, ["matcher", "hooks", "description"], "key");
        if (typeof group.matcher === "string") this.matcher(group.matcher, event);
        else if (group.matcher !== undefined) this.wrong("matcher", '"matcher" must be a string');
        for (const handler of group.hooks) this.handler(handler, event);
      }
    }
  }
}

export function check(plugin: Plugin, report: ReportFinding): void {
  const read = (file: string): Record<string, unknown> | undefined => {
    try {
      return plugin.has(file) ? Object(JSON.parse(plugin.text(file))) : undefined;
    } catch {
      report("hook-type", file, 1, "it is not valid JSON, so Claude Code does not load the plugin");
    }
  };
  const declared = [read(MANIFEST)?.hooks ?? []].flat();
  for (const inline of declared.filter(isObject)) {
    new Registration(plugin, MANIFEST, report).events(inline.hooks ?? inline);
  }
  const named = declared.filter((each) => typeof each === "string").map((path) => join(path));
  for (const file of new Set(["hooks/hooks.json", ...named])) {
    const value = file.startsWith("../") ? undefined : read(file);
    if (value) new Registration(plugin, file, report).events(value.hooks);
    else if (named.includes(file) && (file.startsWith("../") || !plugin.has(file))) {
      report(file.startsWith("../") ? "path-escape" : "missing-script", MANIFEST, 1, `${file} is not in the plugin`);
    }
  }
}
