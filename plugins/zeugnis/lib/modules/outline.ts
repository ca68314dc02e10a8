/** What a module offers and what it takes from others, in one form for every language. It is plain data. */

/** In a path, the step from a class to an object of it. */
export const INSTANCE = "()";
/** As a specifier, the language's own global names. */
export const GLOBALS = "\0globals";

/** A way to a value: from a module, or from a shape of this file, along names. */
export interface Reference {
  specifier?: string;
  shape?: number;
  path: string[];
}

/** A class or an object whose members are written out. Static members and those of instances are not told apart. */
export interface Shape {
  name: string;
  members: string[];
  bases: Reference[];
  /** It may have other members too. */
  isOpen: boolean;
}

export interface Use extends Reference {
  line: number;
  /** It may name a type, which a module need not have at run time. */
  mayBeType?: boolean;
}

export interface Outline {
  /** Each with what it stands for, where that is known. */
  exports: [name: string, meaning: Reference | null][];
  /** The modules whose names it passes on. */
  stars: string[];
  /** It may have other names too. */
  isOpen: boolean;
  /** Its default export is the module itself. */
  isCommonJs?: boolean;
  shapes: Shape[];
  uses: Use[];
}

export const extended = (from: Reference | undefined, ...more: string[]): Reference | undefined =>
  from && { ...from, path: [...from.path, ...more] };

/** Each way once, where it is first used. */
export function distinct(uses: Use[]): Use[] {
  const keyed = uses.sort((a, b) => b.line - a.line).map((use): [string, Use] => [
    [use.specifier, use.shape, use.mayBeType, ...use.path].join("\0"),
    use,
  ]);
  return [...new Map(keyed).values()].sort((a, b) => a.line - b.line);
}
