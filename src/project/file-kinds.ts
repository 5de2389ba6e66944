import type { Language } from "../model/server.ts";

export const sourceExtensions = ["ts", "mts", "cts", "tsx", "js", "mjs", "cjs", "jsx", "py"];

/** The files that make a folder a package. */
export const manifestNames = ["package.json", "pyproject.toml", "setup.py", "requirements.txt"];

export function languageOf(file: string): Language {
  return file.endsWith(".py") ? "python" : "typescript";
}

export function isSource(file: string): boolean {
  return sourceExtensions.some((extension) => file.endsWith(`.${extension}`)) && !/\.d\.[cm]?ts$/.test(file);
}

/** Whether a path, given with "/" from the top of a package, is a test or lies among tests. Folders end in "/". */
export function isTest(path: string): boolean {
  if (/(?:^|\/)__(?:tests?|mocks|fixtures)__\/|[.](?:test|spec|e2e|e2e-spec|test-d)\.[cm]?[jt]sx?$/.test(path))
    return true;
  if (/^(?:src\/)?(?:spec|e2e|fixtures)\//.test(path)) return true;
  // Among a server's tools, "test" is the name of a feature.
  const outsideTools = path.replace(/(?:^|\/)(?:tools|commands|handlers)\/.*/s, "/");
  return /(?:^|\/)(?:(?:tests?|testdata)\/|(?:test_[^/]*|[^/]*_test|conftest)\.py$)/.test(outsideTools);
}
