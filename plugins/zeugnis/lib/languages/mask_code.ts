/** Masks the secrets in source code. There a name such as `token` is given an expression, and only a string can be a secret. */
import { findSecrets, MASK, mask, secretsByContext } from "#kit/util/secrets.ts";

const STRING = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`/g;

export function maskCode(code: string): string {
  if (findSecrets(code).length) return mask(code);
  const named = secretsByContext(code);
  return code.replace(STRING, (text) => named.includes(text.slice(1, -1)) ? text[0] + MASK + text[0] : mask(text));
}
