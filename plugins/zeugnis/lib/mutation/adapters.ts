/** The mutation tools that can be driven. */
import { unknownName } from "#kit/util/did_you_mean.ts";
import { Refusal } from "#kit/util/errors.ts";
import type { Adapter } from "./adapter.ts";
import { mutmut } from "./mutmut.ts";
import { stryker } from "./stryker.ts";

export const ADAPTERS: Adapter[] = [stryker, mutmut];

export function adapterNamed(name: string): Adapter {
  const adapter = ADAPTERS.find((each) => each.name === name);
  if (!adapter) throw new Refusal(unknownName("tool", name, ADAPTERS.map((each) => each.name)));
  return adapter;
}
