/** Both ends are included, and lines start at 1. */
export interface LineRange {
  readonly first: number;
  readonly last: number;
}

/** The lines of the new file that each hunk of a unified diff shows, which are the ones that can take a comment. */
export function hunksOf(patch: string): LineRange[] {
  return Array.from(patch.matchAll(/(?<=^|\n)@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))? @@/g), ([, start, count = "1"]) => ({
    first: Number(start),
    last: Number(start) + Number(count) - 1,
  }));
}

export function inOneHunk(hunks: readonly LineRange[], lines: LineRange): boolean {
  return hunks.some((hunk) => hunk.first <= lines.first && lines.last <= hunk.last);
}
