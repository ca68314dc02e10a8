/** What installs, removes or upgrades the packages and toolchains of other languages. */
import type { FormTable } from "#kit/shell/programs/command_forms.ts";

export const LANGUAGES: FormTable = {
  cargo: {
    valued: "-Z -C --config --color --manifest-path -p --package",
    dry: "--list -n",
    forms: "install|binstall|install-update|uninstall|add|remove|rm|update|upgrade|yank",
    except: "run|test|search",
  },
  rustup: { forms: "install|uninstall|update, toolchain|component|target|self add|install|remove|uninstall|update" },
  go: { valued: "-C", dry: "-n -diff", forms: "install|get, mod tidy|vendor, work sync|vendor" },
  gem: { dry: "--explain", forms: "install|i|uninstall|update|cleanup|pristine|yank" },
  "bundle bundler": {
    valued: "--gemfile --path -j --jobs --retry --without --with",
    bare: true,
    forms: "install|i|update|add|remove|clean, lock --update",
    except: "exec",
  },
  composer: {
    valued: "-d --working-dir",
    forms: "install|i|update|u|upgrade|require|req|r|remove|rm|reinstall|create-project, global require|remove|update",
  },
  dotnet: {
    forms: "restore, add|remove package, add|remove * package, package|tool|workload add|install|update|*nstall",
  },
  "nuget pod carthage luarocks opam cabal stack vcpkg conan nimble cpm": {
    forms: "install|uninstall|remove|upgrade|restore|bootstrap",
  },
  "cpan cpanm": { forms: "*", dry: "--info -l -D" },
  "dart flutter": { dry: "-n", forms: "pub get|add|remove|upgrade|downgrade, pub global activate|deactivate" },
  mix: { forms: "deps.get|deps.update|archive.install|escript.install" },
  swift: { forms: "package update|resolve|add-dependency" },
  "nvm fnm pyenv rbenv asdf mise sdk": {
    dry: "--list -l --list-all",
    forms: "install|i|uninstall|upgrade, plugin add",
    except: "exec|x|run",
  },
};
