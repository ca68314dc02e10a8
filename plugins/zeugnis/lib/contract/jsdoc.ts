/** JSDoc against the function below it. */
import { chainOf, findAll, isCall, lineOf, type t, walk } from "#kit/formats/js_ast.ts";
import { type Candidate, checkFiles } from "../audit/candidates.ts";
import type { Repo } from "../languages/repo.ts";
import { type Drift, drift, plainName, renamed, renaming } from "./drift.ts";
import {
  functionIn,
  isStub,
  keyOf,
  kindOfLiteral,
  parametersOf,
  PRIMITIVE,
  primitiveOf,
  takesAnything,
} from "./js_signature.ts";
import { firstList, hasWord, withoutCommentsAndStrings, withoutFunctions, wordsOf } from "./text.ts";
import { isSetLater, otherDefault } from "./defaults.ts";

/** The comment is about something other than the function that follows. */
const ELSEWHERE =
  /@(?:overload|callback|typedef|event|name|inheritdoc|abstract|virtual|interface|file|fileoverview|module|type|swagger|openapi|route|api\s*\{)(?!\w)/i;
const NOTHING = /\b(?:void|undefined|never|null|none|nothing|any|unknown)\b|^[*?]$/i;
const BUILT_IN_ERROR = /^(?:Type|Range|Syntax|Reference|URI)?Error$/;

interface Tag {
  tag: string;
  type: string;
  rest: string;
  line: number;
}

function tagsOf({ value, loc }: t.Comment): Tag[] {
  return value.split("\n").flatMap((line, index) =>
    [...line.matchAll(/(?:^[\s*]*|\s(?=@returns? ))@(param|arg|argument|returns?|throws|exception)\b\s*/g)].flatMap(
      (match) => {
        const text = line.slice(match.index + match[0].length);
        let end = 0;
        for (let depth = 0; text[0] === "{" && (end === 0 || depth > 0); end++) {
          if (end === text.length) return [];
          depth += text[end] === "{" ? 1 : text[end] === "}" ? -1 : 0;
        }
        const type = text.slice(1, Math.max(end - 1, 0)).trim();
        return [{ tag: match[1], type, rest: text.slice(end).trim(), line: loc!.start.line + index }];
      },
    )
  );
}

type Problem = Pick<Drift, "title" | "anchor" | "recheck"> & {
  line: number;
  isOfType?: boolean;
  isOfDefault?: boolean;
  renamed?: string;
};

function parameterProblems(fn: t.Function, tags: Tag[], source: string): Problem[] {
  const parameters = parametersOf(fn);
  if (takesAnything(fn) || parameters.some(({ isRest }) => isRest)) return [];
  const documented = tags.filter(({ tag }) => /^(?:param|arg)/.test(tag)).flatMap((tag) => {
    const name = /^\[?([A-Za-z_$][\w$]*)(?=$|[\s\]=:,?])/.exec(tag.rest)?.[1];
    return name && name !== "this" ? [{ ...tag, name }] : [];
  });
  const written = (): string[] | undefined =>
    /^(?:async\s+)?[\w$]+\s*=>/.test(source) ? [source.split("=>")[0]] : firstList(source, "js", true);
  const names = parameters.map(({ name }) => plainName(name ?? ""));
  // In "@param int pid" the name is there, one word off. Such a comment is loosely written rather than out of date.
  const isLoose = documented.some(({ name, type, rest }) =>
    !names.includes(plainName(name)) &&
    [type, /^\S+ +(\w+)(?: \w+)?$/.exec(rest)?.[1]].some((word) =>
      word && names.includes(word) && !PRIMITIVE.test(word)
    )
  );
  if (isLoose) return [];
  // A destructured parameter has no name, so its documentation may give it any, or list its keys.
  if (names.includes("")) {
    const keys = parameters.flatMap(({ pattern }) =>
      findAll(pattern, ({ type }) => type === "Identifier").map((node) => (node as t.Identifier).name)
    );
    const strangers = documented.filter(({ name }) => !keys.includes(name));
    if (strangers.length <= names.filter((name) => !name).length) return [];
    names.push(...keys, ...strangers.slice(0, names.filter((name) => !name).length).map(({ name }) => name));
  }
  return documented.flatMap(({ name, type, rest, line }): Problem[] => {
    const actual = parameters.find((parameter) => parameter.name === name)?.primitive;
    if (actual && PRIMITIVE.test(type) && type !== actual) {
      const recheck = () => written()?.some((item) => hasWord(item, name) && hasWord(item, actual));
      return [{
        line,
        title: `documents ${name} as ${type}, but declares ${actual}`,
        anchor: name,
        isOfType: true,
        recheck,
      }];
    }
    const value = fn.params.flatMap((each) =>
      each.type === "AssignmentPattern" && (each.left as t.Identifier).name === name ? [each.right] : []
    )[0];
    const given = value && source.slice(value.start! - fn.start!, value.end! - fn.start!);
    const stated = otherDefault(rest.replace(/^\[[\w$]+\s*=\s*([^\]]+)\].*/, "default: $1"), given);
    if (stated) {
      const recheck = (): boolean =>
        !isSetLater(source.slice(fn.body.start! - fn.start!), name, stated);
      return [{
        line,
        title: `documents the default of ${name} as ${stated}, but it is ${given}`,
        anchor: name,
        isOfDefault: true,
        recheck,
      }];
    }
    // "@param {string} The name" has left the name out, which is a matter of style.
    const isProse = /^(?:[A-Z][a-z]*|the|an?|new) +[a-z]/.test(rest) || name.toLowerCase() === type.toLowerCase();
    if (isProse || names.some((each) => each.toLowerCase() === plainName(name).toLowerCase())) return [];
    const taken = parameters.map((parameter) => parameter.name ?? "{…}").join(", ");
    return [{
      line,
      title: `documents the parameter ${name}, but takes (${taken})`,
      anchor: name,
      renamed: renamed(documented.map((each) => each.name), parameters.map((each) => each.name ?? "")),
      recheck: () => written()?.every((item) => !wordsOf(item).map(plainName).includes(plainName(name))),
    }];
  });
}

function returnProblems(fn: t.Function, tags: Tag[], source: string): Problem[] {
  const tag = tags.find(({ tag }) => tag.startsWith("return"));
  if (!tag || fn.generator || fn.body.type !== "BlockStatement" || NOTHING.test(tag.type || tag.rest)) return [];
  if (/^(?:constructor|set)$/.test((fn as t.ClassMethod).kind) || /^function\s+[A-Z]/.test(source)) return [];
  const { line, type, rest } = tag;
  const values = findAll(fn, (node) => node.type === "ReturnStatement" && node.argument, true)
    .map((node) => kindOfLiteral((node as t.ReturnStatement).argument));
  const declared = primitiveOf(fn.returnType);
  const actual = declared ?? (new Set(values).size === 1 ? values[0] : undefined);
  if (actual && PRIMITIVE.test(type) && type !== actual) {
    const starts = { string: "[\"'`]", number: "\\d", boolean: "true|false" }[actual];
    const shown = new RegExp(declared ? `\\)\\s*:\\s*${actual}` : `\\breturn[\\s(]*(?:${starts})`);
    const title = `documents a returned ${type}, but returns a ${actual}`;
    return [{
      line,
      title,
      anchor: "@returns",
      isOfType: true,
      recheck: () => shown.test(withoutCommentsAndStrings(source, "js")),
    }];
  }
  const promises = fn.async ? /^Promise<.+>$/.test(type) : !!type || (!!rest && !fn.returnType);
  if (!promises || values.length || fn.body.body.at(-1)?.type === "ThrowStatement") return [];
  return [{
    line,
    title: `documents a returned ${type || "value"}, but returns nothing`,
    anchor: "@returns",
    recheck: () =>
      !/\breturn\b *[^\s;}]/.test(
        withoutFunctions(withoutCommentsAndStrings(source, "js").slice(fn.body.start! - fn.start!)),
      ),
  }];
}

function throwProblems(fn: t.Function, tags: Tag[], source: string): Problem[] {
  const documented = tags.filter(({ tag, type }) => /^(?:throws|exception)$/.test(tag) && /^[\w.]+$/.test(type));
  if (!documented.length) return [];
  const thrown = findAll(fn.body, ({ type }) => type === "ThrowStatement").map((node) =>
    (node as t.ThrowStatement).argument
  );
  const names = thrown.map((node) => node.type === "NewExpression" ? chainOf(node.callee).join(".") : "?");
  const mayThrow = (node: t.Node): boolean =>
    !thrown.includes(node as t.Expression) &&
    (isCall(node) || /^(?:New|Await|Yield|TaggedTemplate|This)Expression$/.test(node.type));
  if (!names.every((name) => BUILT_IN_ERROR.test(name)) || findAll(fn.body, mayThrow).length) return [];
  return documented.filter(({ type }) => !names.includes(type) && !(names.length && type === "Error"))
    .filter(({ type }) => type !== "TypeError" || names.length).map(({ type, line }) => ({
      line,
      title: `documents that it throws ${type}, but throws ${names.length ? `only ${names.join(", ")}` : "nothing"}`,
      anchor: `@throws ${type}`,
      recheck: () => !hasWord(withoutCommentsAndStrings(source, "js"), type),
    }));
}

function nameOf(holder: t.Node, fn: t.Function, text: string): string {
  const before = wordsOf(text.slice(holder.start!, fn.start!)).filter((word) => !/^(?:export|default)$/.test(word));
  return keyOf(holder) ?? before.at(-1) ?? (fn as t.FunctionDeclaration).id?.name ?? "the function";
}

export function jsdocDrift(repo: Repo): Promise<Candidate[]> {
  return checkFiles(repo, "jsdoc", repo.sources("js").filter((file) => !/\.d\.[cm]?ts$/.test(file)), (file, text) => {
    const tree = /@(?:param|arg|argument|returns?|throws|exception)\s/.test(text) ? repo.js(file) : undefined;
    const found: Candidate[] = [];
    if (!tree) return found;
    walk(tree.program, (holder) => {
      const comment = holder.leadingComments?.at(-1);
      if (comment?.type !== "CommentBlock" || comment.value[0] !== "*" || ELSEWHERE.test(comment.value)) return;
      const fn = functionIn(holder);
      // A gap below the first comment of a file makes it the file's own.
      const isHeader = comment === tree.comments?.[0] && lineOf(holder) - comment.loc!.end.line > 1;
      if (!fn || isStub(fn) || isHeader) return;
      const [tags, source, name] = [tagsOf(comment), text.slice(fn.start!, fn.end!), nameOf(holder, fn, text)];
      for (const check of [parameterProblems, returnProblems, throwProblems]) {
        for (const { line, title, anchor, isOfType, isOfDefault, renamed, recheck } of check(fn, tags, source)) {
          found.push(drift({
            category: isOfType ? "type-mismatch" : "docstring-drift",
            severity: isOfDefault ? "Medium" : "Low",
            cause: isOfDefault || renamed ? undefined : `${file} ${name} ${fn.start}`,
            fix: renamed ? renaming(text, line, anchor, renamed) : undefined,
            title: `${name} ${title}`,
            anchor: `${name} ${anchor}`,
            declared: { file, line },
            actual: { file, line: lineOf(fn) },
            recheck,
          }, "declared"));
        }
      }
    });
    return found;
  });
}
