// Small projects, each clean or with one defect near a known line.
import { expect, test } from "vitest";
import { read, REPO } from "../support/projects.ts";
import { audit, folderWith, placesOf } from "./projects.ts";

const CASES = read(REPO, "test/fixtures/zeugnis/audit_cases.jsonl").trim().split("\n").map((line) => JSON.parse(line));

test.each(CASES)("$name", async ({ at, files }) => {
  const result = await audit(folderWith(files), "--json");
  const [file, line] = at?.split(":") ?? [];
  const isNear = (place) =>
    place.startsWith(`${file}:`) && Math.abs(Number.parseInt(place.split(":")[1]) - line) <= 1 && !place.endsWith("?");
  expect(placesOf(result).map((place) => isNear(place) ? at : place)).toEqual(at ? [at] : []);
  expect(result.unchecked.filter(({ why }) => !/offline|is not read by/.test(why))).toEqual([]);
});
