/** The folder, inside a work tree's git folder, where `code_cache.ts` keeps V8's compiled code. */
export const CACHE_NAME = "riegel-cache";
