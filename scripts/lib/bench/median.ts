/** The middle item by `size`. Of two in the middle it is the larger, so that the result is one that was measured. */
export function median<T>(items: T[], size: (item: T) => number = Number): T {
  return items.toSorted((a, b) => size(a) - size(b))[items.length >> 1];
}
