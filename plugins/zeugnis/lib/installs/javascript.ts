/** What installs, removes or upgrades JavaScript packages, or withdraws one from a registry. */
import type { FormTable } from "#kit/shell/programs/command_forms.ts";

const VALUED = "--workspace --filter -F --registry --prefix -C --dir --cwd --loglevel --userconfig --cache --tag " +
  "--omit --include --reporter --mutex --network-timeout --cache-folder --modules-folder --from --exclude";
const CHANGES = "install|i|add|ci|remove|rm|uninstall|un|update|up|upgrade|link|unlink|dedupe|prune|unpublish";
const YARN = `${CHANGES}|upgrade-interactive`;
const PNPM = `${CHANGES}|ln|install-test|it|self-update`;
const OTHERS = "run|run-script|test|t|start|exec|x|dlx|view|info|why|explain|ls|list|search|config";

export const JAVASCRIPT: FormTable = {
  npm: {
    valued: `${VALUED} -w`,
    forms: `${CHANGES}|in|ins|inst|insta|instal|isnt|isntall|ic|clean-install|install-clean|install-test|it|` +
      "install-ci-test|cit|r|udpate|ln|ddp|deprecate, audit fix",
    except: OTHERS,
  },
  pnpm: { valued: VALUED, forms: `${PNPM}, recursive|multi|m ${PNPM}, audit --fix, env use|add`, except: OTHERS },
  "yarn yarnpkg": {
    valued: VALUED,
    bare: true,
    dry: "--version -v",
    forms: `${YARN}, global ${YARN}, workspace * ${YARN}, workspaces focus, workspaces foreach ${YARN}, ` +
      "set version, plugin import|remove",
    except: `${OTHERS}, dedupe --check`,
  },
  bun: { valued: VALUED, forms: `${CHANGES}|a`, except: OTHERS },
  deno: { valued: "-c --config", forms: "install|i|add|remove|uninstall|update|upgrade, outdated --update|-u" },
  "cnpm bower jspm jsr volta vlt expo": { forms: "install|i|add|remove|uninstall|update", dry: "--check" },
  "ni nci nun nup": { forms: "*", bare: true },
  "ncu npm-check-updates": { forms: "-u|--upgrade" },
  corepack: { forms: "install|use|up, prepare --activate" },
  "lerna rush": { forms: "bootstrap|add|install|update" },
  ng: { forms: "add, update *" },
  playwright: { forms: "install|install-deps|uninstall", dry: "--list" },
};
