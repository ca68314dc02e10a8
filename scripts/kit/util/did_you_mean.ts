/**
 * Finds the name that someone probably meant.
 *
 * ```ts
 * unknownName("hook", "write_gaurd", ["write_guard"]); // 'unknown hook "write_gaurd"; did you mean "write_guard"?'
 * ```
 */

const MAX_LISTED = 12;
const MAX_COMPARED = 64;

export function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) next.push(Math.min(next[j] + 1, row[j + 1] + 1, row[j] + +(a[i] !== b[j])));
    row = next;
  }
  return row[b.length];
}

function nearest(wrong: string, names: readonly string[]): string | undefined {
  const typed = wrong.slice(0, MAX_COMPARED).toLowerCase();
  const cost = (name: string): number => name.startsWith(typed) ? 0 : distance(typed, name.toLowerCase());
  const [best] = [...names].sort((a, b) => cost(a) - cost(b));
  // A far-fetched guess misleads.
  return best !== undefined && cost(best) <= Math.max(2, Math.max(typed.length, best.length) / 2) ? best : undefined;
}

/** `unknown hook "x"; did you mean "y"?` */
export function unknownName(kind: string, wrong: string, names: readonly string[]): string {
  const guess = nearest(wrong, names);
  const hint = guess !== undefined
    ? `did you mean "${guess}"?`
    : names.length === 0
    ? "there are none"
    : `expected one of ${names.slice(0, MAX_LISTED).join(", ")}${names.length > MAX_LISTED ? ", …" : ""}`;
  return `unknown ${kind} ${JSON.stringify(wrong.slice(0, MAX_COMPARED))}; ${hint}`;
}
