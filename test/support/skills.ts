// The commands that a skill shows.
import { read, REPO } from "./projects.ts";

/** Each `sh` block, with the plugin's folder filled in. */
export function commandsOf(plugin, skill, folder) {
  const text = read(REPO, `plugins/${plugin}/skills/${skill}/SKILL.md`);
  return [...text.matchAll(/^ *```sh\n([^]*?)^ *```/gm)].map(([, block]) =>
    block.trim().replaceAll("${CLAUDE_PLUGIN_ROOT}", folder)
  );
}
