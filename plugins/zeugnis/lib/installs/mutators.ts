/** The verbs with which a mutation tool rewrites the source where it stands. */
import type { FormTable } from "#kit/shell/programs/command_forms.ts";

export const MUTATORS: FormTable = {
  "mutmut mutmut.__main__": { forms: "run|apply|browse, --patch" },
  "cosmic-ray cosmic_ray cosmic_ray.cli": {
    valued: "-v --verbosity",
    forms: "exec|apply|mutate-and-test|worker|http-worker, --patch",
  },
  "cargo cargo-mutants": {
    valued: "-Z -C --config --color -d --dir --manifest-path",
    dry: "--list --list-files",
    forms: "mutants --in-place",
  },
  stryker: { forms: "run --inPlace" },
};
