/** What installs, removes or upgrades a machine's packages. */
import type { FormTable } from "#kit/shell/programs/command_forms.ts";

export const SYSTEMS: FormTable = {
  "apt apt-get aptitude nala": {
    valued: "-o --option -t --target-release -c",
    dry: "-s --simulate --just-print --no-act --recon --print-uris --assume-no",
    forms: "install|reinstall|remove|purge|autoremove|autopurge|upgrade|*-upgrade|build-dep|satisfy",
    except: "search|show|list",
  },
  dpkg: { dry: "--no-act --simulate", forms: "-i|--install|-r|--remove|-P|--purge|--unpack" },
  "dnf yum microdnf tdnf zypper": {
    dry: "--assumeno",
    forms: "install|in|reinstall|localinstall|groupinstall|remove|rm|erase|autoremove|update|up|upgrade|downgrade|" +
      "dup|dist-upgrade|distro-sync, group|module install|remove",
    except: "search|info|list",
  },
  rpm: { dry: "--test", forms: "-i|--install|-U|--upgrade|-e|--erase !-q|--query" },
  apk: { dry: "-s --simulate", forms: "add|del|upgrade|fix", except: "search|info" },
  "pacman yay paru": {
    dry: "-p --print",
    forms: "-S|--sync * !-s|-i|-l|-g|-w|--search|--info, -S|--sync -u|--sysupgrade, -R|--remove|-U|--upgrade",
  },
  brew: {
    dry: "-n",
    forms: "install|reinstall|uninstall|remove|rm|upgrade|autoremove, cask|bundle install, bundle $",
    except: "search|info|list",
  },
  "snap flatpak port pkg choco winget scoop": { forms: "install|uninstall|remove|upgrade|refresh", dry: "--list" },
  "nix-env": { forms: "-i|--install|-e|--uninstall|-u|--upgrade" },
  nix: { forms: "profile install|add|remove|upgrade" },
};
