/** What installs, removes or upgrades Python packages. */
import type { FormTable } from "#kit/shell/programs/command_forms.ts";

const VALUED = "--python --directory --project -C -P --cache-dir --config-file --index-url --proxy --log --timeout";

export const PYTHON: FormTable = {
  "pip pip.__main__": { valued: VALUED, forms: "install|uninstall", except: "show|download|search|index|config" },
  uv: {
    valued: VALUED,
    dry: "--check",
    forms: "add|remove|sync, pip install|uninstall|sync, tool|python install|uninstall|upgrade, self update, " +
      "lock --upgrade|-U|--upgrade-package",
    except: "run, tool run",
  },
  pipx: { forms: "install*|uninstall*|upgrade*|reinstall*|inject|uninject, runpip * install|uninstall", except: "run" },
  "poetry pdm rye pipenv": {
    valued: `${VALUED} -p`,
    dry: "--outdated",
    forms: "install|uninstall|add|remove|update|upgrade|sync|clean, self add|remove|update|install, tools install",
    except: "run|show",
  },
  hatch: { forms: "env create, python install|update", except: "run" },
  "conda mamba micromamba": {
    valued: "-n --name -p --prefix -c --channel -f --file -r --root-prefix",
    dry: "-d",
    forms: "install|create|remove|uninstall|update|upgrade, env create|update|remove",
    except: "run",
  },
  pixi: { forms: "add|remove|rm|install|i|update|upgrade, global install|add|remove|uninstall|update", except: "run" },
  "easy_install pip-sync ensurepip": { forms: "*", bare: true, dry: "-n" },
  "setup.py": { forms: "install|develop|upload" },
};
