/** Every bound. A workflow can import nothing, so it repeats those that it needs, and a test holds the two equal. */

export const FLAG_BELOW = 70;
export const SURE_FROM = 90;
export const MIN_STAGES = 2;
export const MAX_STAGES = 5;
export const DEFAULT_BRANCHES = 3;
export const MAX_BRANCHES = 6;
export const MAX_AXIS = 10;
export const MIN_CRITERIA = 3;
export const MAX_CRITERIA = 7;
export const MAX_SCORE = 5;
export const DEFAULT_THRESHOLD = 3;
export const MAX_CYCLES = 2;
export const MIN_EXAMPLES = 2;
export const MAX_EXAMPLES = 5;
export const CRITIQUE_POINTS = 4;
export const MAX_TRIPLES = 50;
export const MAX_VERIFY_STEPS = 3;
export const MAX_INVESTIGATION_STEPS = 12;
export const MAX_SOURCES = 3;

export const ANGLES = ["conservative", "ambitious", "pragmatic", "contrarian", "minimal", "maximal"] as const;
/** A tie goes to the earlier one. */
export const FRAMINGS = [
  "rule-based",
  "example-based",
  "definition-based",
  "question-based",
  "chain-of-thought-based",
] as const;
export const STRATEGIES = ["forward deduction", "backward from options", "constraint mapping"] as const;
export const MODES = ["reason-verify", "investigate-dynamically", "ground-evidence", "calibrate-format"] as const;
export const PHASES = ["Clarify", "Explore", "Decompose", "Execute", "Revise"] as const;
