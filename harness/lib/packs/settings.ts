/** `packs.jsonc`: which targets are scratch or production, and the team's own families of rules. */
import { filled, z } from "#kit/formats/schema.ts";
import { settingsFile } from "#kit/project/settings.ts";
import { Refusal } from "#kit/util/errors.ts";

export const packSettings = settingsFile("packs.jsonc", () => {
  const texts = z.optional(z.array(filled()));
  const rule = z.strictObject({
    id: filled(),
    commands: texts,
    tools: texts,
    dry_run: texts,
    what: filled(),
    instead: filled(),
    action: z.optional(z.enum(["ask", "deny", "warn"])),
  });
  return { scratch: texts, production: texts, packs: z.optional(z.record(filled(), z.array(rule))) };
}, ({ packs = {} }) => {
  for (const [name, rules] of Object.entries(packs)) {
    for (const [index, { id, commands = [], tools = [], dry_run = [] }] of rules.entries()) {
      const refuse = (cause: string): never => {
        throw new Refusal(`packs.${name}, rule "${id}": ${cause}`);
      };
      if (rules.findIndex((other) => other.id === id) < index) refuse("another rule of this pack has that id");
      if (commands.length + tools.length === 0) refuse('it needs "commands" or "tools"');
      for (const command of commands) {
        if (!/^\s*[\w@./][\w@./|+-]*(?:\s|$)/.test(command)) refuse(`"${command}" must start with a program's name`);
        if (/[,;&"'`]|\s\||\|\s/.test(command)) refuse(`"${command}" must be the words of one command, without quotes`);
      }
      const wrong = dry_run.find((option) => !/^-\S+$/.test(option.trim()));
      if (wrong) refuse(`dry_run lists options such as "--plan", and "${wrong}" is none`);
    }
  }
});
