/** A default as its documentation states it, against the one in the signature. */

const STATED =
  /\bdefault(?:s(?: to| is)?|(?: value)?(?: is|:| ?=)|(?<=[(,] ?default))\s*[`*]*(-?\d+(?:[_,]\d{3})*(?:\.\d+)?(?:e-?\d+)?|true|false|"[^"\n]*"|'[^'\n]*')[`*]*(?![\w*/^:%-]|\.\d| ?[*/+x] )(.{0,12})/i;
const LITERAL = /^(?:-?\d[\d_]*(?:\.\d*)?(?:e-?\d+)?|true|false|"[^"\\]*"|'[^'\\]*')$/i;

function valueOf(text: string): number | boolean | string {
  return /^["']/.test(text)
    ? text.slice(1, -1)
    : /^[tf]/i.test(text)
    ? /^t/i.test(text)
    : Number(text.replace(/[_,]/g, ""));
}

/** The documented default, if it is a literal of the same kind as `actual` and differs from it. */
export function otherDefault(description: string, actual: string | undefined): string | undefined {
  const [, stated, after] = STATED.exec(description) ?? [];
  // An empty or negative default may stand for one that is worked out later.
  if (
    !stated || !actual || !LITERAL.test(actual) || /^(?:-1|["']{2})$/.test(actual) ||
    /^\s*(?:if|for|when|on|in|unless|or)\b/.test(after)
  ) return;
  const [said, is] = [valueOf(stated), valueOf(actual)];
  const plain = (value: unknown): string => String(value).toLowerCase().replace(/(?<=\S)(?: +|\.{3})$/, "");
  if (typeof said !== typeof is || plain(said) === plain(is)) return;
  const ratio = Math.max(+is / +said, +said / +is);
  const isInOtherUnit = typeof is === "number" && /^\s*[a-z]/i.test(after) &&
    [60, 100, 1000, 1024].some((unit) => ratio % unit === 0);
  return isInOtherUnit ? undefined : stated;
}

/** The second method: a body that itself sets the documented value makes the documentation true. */
export const isSetLater = (body: string, name: string, stated: string): boolean =>
  body.split("\n").some((line) =>
    line.includes(name) && line.includes(stated) && /\bor\b|\|\||\?\?|\belse\b|^\s*\w+ = /.test(line)
  );
