/** Skills that were used, and installed ones that never were. */
import { frontmatterValue, splitFrontmatter } from "#kit/formats/frontmatter.ts";
import { entriesOf, exists, peek } from "#kit/fs/files.ts";
import { basename, join } from "#kit/util/path.ts";
import { plural } from "#kit/util/text.ts";
import { isSameSkill } from "../skill_chains.ts";
import { Groups, listTable, shown, tableOf, text, tooFew } from "./counting.ts";
import type { Lens, LensInput } from "./lens.ts";

function skillsIn(unit: string): string[] {
  return entriesOf(join(unit, "skills")).flatMap(({ name }) => {
    const file = join(unit, "skills", name, "SKILL.md");
    return exists(file) ? frontmatterValue(splitFrontmatter(peek(file) ?? "").head, "name") ?? name : [];
  });
}

function installed({ units, project }: LensInput): string[] {
  const ofPlugins = units.slice(1).flatMap((unit) => skillsIn(unit).map((name) => `${basename(unit)}:${name}`));
  return [...ofPlugins, ...skillsIn(join(project.root, ".claude"))].sort();
}

export const usage: Lens = {
  name: "usage",
  open(scope) {
    const skills = new Groups(() => ({ count: 0, typed: 0, last: "" }));
    return {
      on: {
        skill_invocation({ skill, via, ts }): void {
          const use = skills.at(text(skill));
          use.count++;
          if (via === "typed") use.typed++;
          if (ts > use.last) use.last = ts;
        },
      },
      report() {
        const used = [...skills].map(([skill, { count, typed, last }]) => (
          { skill: shown(skill), count, typed, called: count - typed, last_used: last.slice(0, 10) }
        )).sort((a, b) => b.count - a.count);
        const invocations = used.reduce((sum, { count }) => sum + count, 0);
        const never = installed(scope).filter((name) => !used.some(({ skill }) => isSameSkill(skill, name)));
        return {
          verdict: `${plural(used.length, "skill")} used, ${
            plural(invocations, "time")
          } in all; ${never.length} never used in this period.`,
          tone: "none",
          tables: [tableOf("Most used", used.slice(0, scope.top), "count"), listTable("Never used", "skills", never)],
          data: { invocations, used, never_used: never },
          notMeasured: [
            ...tooFew(invocations, "invocation"),
            "unused skills from outside the project, and skills that an agent has preloaded",
          ],
        };
      },
    };
  },
};
