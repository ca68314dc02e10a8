/** Which names belong to environment files. */
const ENV_FILE = /^\.env(?:[._-].*)?$|.\.env$|^\.dev\.vars$/;
export const TEMPLATE =
  /(?:^|[._-])(?:example|examples|sample|template|tmpl|tpl|dist|defaults?|schema)(?:$|[._-])|\.(?:[cm]?[jt]s|py|md|enc|gpg|age|vault)$/;

/** `name` is a file's own name, in lower case. */
export const hasEnvName = (name: string): boolean => ENV_FILE.test(name);

/** An environment file that is in use, and neither a template nor a copy. */
export function isLiveEnvFile(path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
  return hasEnvName(name) && !TEMPLATE.test(name) &&
    !/[._-](?:bak|backup|old|orig|copy|save|te?mp|new)(?:$|[._-])/.test(name);
}
