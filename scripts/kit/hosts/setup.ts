/** The host that the installer registers Riegel with, and that scripts check and read the history of. */
import type { HostSetup } from "../engine/host_setup.ts";
import { claudeSetup } from "./claude/setup.ts";

export const HOST_SETUP: HostSetup = claudeSetup;
