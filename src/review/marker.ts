import { digest, type Fingerprint } from "../report/fingerprint.ts";

const FIELDS = ["rule", "file", "tool", "code", "before", "after"] as const;
const MARKER = /<!-- mcp-codemod v1 (\w+)((?: [\w-]+){6}) -->$/;

/** A fingerprint whose every field is one short, harmless word. */
export function markable<Print extends Fingerprint>(print: Print): Print {
  return { ...print, file: digest(print.file ?? ""), tool: digest(print.tool ?? "") };
}

/**
 * The hidden comment by which a later run knows what was posted. `scope` stands for the paths and rules reviewed, so
 * that jobs which review different parts of one pull request leave each other's comments alone.
 */
export function markerFor(print: Fingerprint, scope: string): string {
  return `<!-- mcp-codemod v1 ${scope} ${FIELDS.map((field) => print[field]).join(" ")} -->`;
}

/** Reads the marker that ends a line. */
export function markerIn(line: string, scope: string): Fingerprint | undefined {
  const [, found, words] = MARKER.exec(line.trimEnd()) ?? [];
  if (found !== scope || !words) return undefined;
  const [rule, file, tool, code, before, after] = words.trim().split(" ");
  return { rule: rule!, file, tool, code: code!, before: before!, after: after! };
}
