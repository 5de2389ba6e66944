import { extname } from "node:path";
import type { Language } from "../model/server.ts";
import { readOptional } from "./paths.ts";

export const sourceExtensions = ["ts", "mts", "cts", "tsx", "js", "mjs", "cjs", "jsx", "py"];

/** The files that make a folder a package. */
export const manifestNames = ["package.json", "pyproject.toml", "setup.py", "requirements.txt"];

/** A name such as `mcp-test` or `test-server` is as likely to be a server's own. */
const TEST_FOLDER =
  /^(?:tests?|e2e|.*[-_.]tests|tests[-_.].*|(?:e2e|smoke|unit|integration|load)[-_]?tests?|test(?:ing)?[-_]?(?:data|fixtures|util(?:s|ities)?|helpers?|support|scripts|e2e))$/i;

export function languageOf(file: string): Language {
  return file.endsWith(".py") ? "python" : "typescript";
}

export function isSource(file: string): boolean {
  return sourceExtensions.some((extension) => file.endsWith(`.${extension}`)) && !/\.d\.[cm]?ts$/.test(file);
}

/** A command with no extension, which only its first line shows to be a script. */
export function isBareScript(file: string): boolean {
  return extname(file) === "" && /^#!.*\b(?:node|tsx|bun|deno)\b/.test(readOptional(file) ?? "");
}

/** Whether a path, given with "/" from the top of a package, is a test or lies among tests. Folders end in "/". */
export function isTest(path: string): boolean {
  if (/(?:^|\/)__(?:tests?|mocks|fixtures)__\/|[.](?:test|spec|e2e|e2e-spec|test-d)\.[cm]?[jt]sx?$/.test(path))
    return true;
  if (/^(?:src\/)?(?:specs?|fixtures|mocks|cypress)\//.test(path)) return true;
  // Among a server's tools, "test" is the name of a feature.
  const outsideTools = path.replace(/(?:^|\/)(?:tools|commands|handlers)\/.*/s, "/");
  const names = outsideTools.split("/");
  return /^(?:test_.*|.*_test|conftest)\.py$/.test(names.pop()!) || names.some((name) => TEST_FOLDER.test(name));
}
