/** What `--allow-scripts` lets an agent use without a prompt, as each plugin's `.claude-plugin/allow.json` says. */
import type { Allowance } from "#kit/engine/host_setup.ts";
import { frontmatterValue, splitFrontmatter } from "#kit/formats/frontmatter.ts";
import { readDocument } from "#kit/formats/json_documents.ts";
import { validate, z } from "#kit/formats/schema.ts";
import { entriesOf, exists, peek } from "#kit/fs/files.ts";
import { basename, join } from "#kit/util/path.ts";
import { SOURCE_ROOT } from "../source.ts";

const schema = z.object({
  version: z.literal(1),
  /** Those that run none of the project's commands and are not for humans only. A verb may follow the path. */
  scripts: z.array(z.string()),
  /** In a project where one of `files` has this text, the scripts do run a command of the project's. */
  unless: z.optional(z.object({ files: z.array(z.string()), mention: z.string() })),
});

const namesIn = (folder: string): string[] => entriesOf(folder).map(({ name }) => name).sort();

/** A skill hands out its own `allowed-tools`, so it is allowed only if those go no further. */
function keepsTo(scripts: string[], skillFile: string): boolean {
  const tools = frontmatterValue(splitFrontmatter(peek(skillFile) ?? "").head, "allowed-tools");
  return !!tools?.split(/,\s*/).every((tool) =>
    ["Agent", "Workflow"].includes(tool) ||
    scripts.includes(/^Bash\(node "\$\{CLAUDE_PLUGIN_ROOT\}\/([^"]+)"/.exec(tool)?.[1] ?? "")
  );
}

export function allowancesFor(root: string, plugins: string[]): { allowances: Allowance[]; notes: string[] } {
  const notes: string[] = [];
  const allowances = plugins.flatMap((plugin): Allowance[] => {
    const folder = join(SOURCE_ROOT, "plugins", plugin);
    const file = join(folder, ".claude-plugin/allow.json");
    if (!exists(file)) return [];
    const { scripts, unless } = validate(schema, readDocument(file));
    const hindrance = unless?.files.find((name) => peek(join(root, name))?.includes(unless.mention));
    if (hindrance) {
      notes.push(`${plugin} gets no allow rules, as its scripts run ${unless!.mention} from ${hindrance}.`);
      return [];
    }
    const skills = namesIn(join(folder, "skills")).filter((name) =>
      keepsTo(scripts, join(folder, "skills", name, "SKILL.md"))
    );
    return [{
      plugin,
      scripts,
      skills,
      workflows: namesIn(join(folder, "workflows")).map((name) => basename(name, ".js")),
    }];
  });
  return { allowances, notes };
}
