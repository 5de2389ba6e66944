import type { Edit } from "../model/repair.ts";
import type { Span } from "../model/span.ts";
import { relativePath } from "../project/paths.ts";
import type { Fingerprint } from "../report/fingerprint.ts";
import { codeBlock, inlineCode, markdownMessage } from "../report/markdown-text.ts";
import { explanationOf, tally } from "../report/markdown.ts";
import type { ReportedFinding } from "../report/report.ts";
import { inOneHunk, type LineRange } from "./diff.ts";
import type { History } from "./history.ts";
import { markerFor } from "./marker.ts";
import type { InlineComment, Review } from "./pull-request.ts";
import type { GitLines, Suggestion } from "./suggestion.ts";

/** Both caps count what still stands from earlier runs, so that running again never adds to a full pull request. */
const MAX_COMMENTED = 30;
const MAX_LISTED = 50;
/** GitHub refuses a body of more than 65,536 characters. */
const MAX_BODY = 60_000;
const MAX_SENTENCE = 500;
const MAX_NOTES = 10;

/** A finding of the pull request. Its `reported.file` is the path from the repository's root. */
export interface Item extends Fingerprint {
  readonly at: Span;
  readonly reported: ReportedFinding;
  readonly edits: readonly Edit[];
}

export interface Setting {
  readonly root: string;
  readonly commit: string;
  readonly scope: string;
  readonly lines: GitLines;
  /** By path. Findings outside them go to the summary. */
  readonly hunks: ReadonlyMap<string, readonly LineRange[]>;
}

/** The review of the findings that are not yet posted. Undefined when there are none, or no room for any. */
export function composeReview(history: History<Item>, setting: Setting): Review | undefined {
  const items = history.unposted.toSorted((a, b) => a.reported.severity.localeCompare(b.reported.severity));
  const room = Math.max(0, MAX_COMMENTED - history.commented);
  const inline = items.filter((item) => suggestionFor([item], setting) ?? lineFor(item, setting)).slice(0, room);
  const others = items.filter((item) => !inline.includes(item));

  let length = 0;
  const listed = others
    .slice(0, Math.max(0, MAX_LISTED - history.listed))
    .map((item) => summaryLine(item, setting.scope))
    .filter((line) => (length += line.length + 1) <= MAX_BODY);
  if (inline.length + listed.length === 0) return undefined;

  const counts = tally(
    items.map(({ reported }) => reported),
    "new ",
  );
  const body = [`**mcp-codemod** found ${counts} at ${setting.commit.slice(0, 7)}.`];
  if (listed.length > 0) body.push("Without a comment in the diff:", listed.join("\n"));
  if (others.length > listed.length) body.push(`${others.length - listed.length} more are in the job's log.`);
  if (others.some(({ edits }) => edits.length > 0)) body.push("`mcp-codemod --fix` applies the safe fixes.");
  return { body: body.join("\n\n"), comments: groups(inline, setting).flatMap((group) => commentsFor(group, setting)) };
}

/** Applying one suggestion outdates any other on the same lines, so fixes that share a line share a comment. */
function groups(items: readonly Item[], setting: Setting): Item[][] {
  let found: Item[][] = [];
  for (const item of items) {
    const own = suggestionFor([item], setting);
    const touching = found.filter((group) => {
      const other = suggestionFor(group, setting);
      return own && other?.path === own.path && own.first <= other.last && other.first <= own.last;
    });
    found = [...found.filter((group) => !touching.includes(group)), [...touching.flat(), item]];
  }
  return found;
}

function commentsFor(group: readonly Item[], setting: Setting): InlineComment[] {
  const suggestion = suggestionFor(group, setting);
  if (suggestion) {
    const { lines, ...place } = suggestion;
    const body = `${commentText(group, setting.scope)}\n\n${codeBlock(lines, "suggestion")}`;
    if (body.length <= MAX_BODY) return [{ ...place, body }];
  }
  return group.map((item) => {
    const { path, first } = lineFor(item, setting) ?? suggestionFor([item], setting)!;
    const hint = item.edits.length > 0 ? "\n\nThe fix does not fit a suggestion. `mcp-codemod --fix` makes it." : "";
    return { path, first, last: first, body: commentText([item], setting.scope) + hint };
  });
}

/** It stands where the fix is, which for a fault in a shared helper may be another file than the finding's. */
function suggestionFor(
  group: readonly Item[],
  { root, lines, hunks }: Setting,
): (Suggestion & { path: string }) | undefined {
  const edits = [...new Set(group.flatMap((item) => item.edits))];
  if (!edits[0]) return undefined;
  const path = relativePath(root, edits[0].file);
  const inFile = hunks.get(path);
  const suggestion = inFile && lines.suggestionFor(edits[0].file, edits);
  return suggestion && inOneHunk(inFile, suggestion) ? { ...suggestion, path } : undefined;
}

/** The first line of the finding that the diff shows. */
function lineFor({ at, reported }: Item, { lines, hunks }: Setting): { path: string; first: number } | undefined {
  const { first, last } = lines.rangeOf(at.file, at.start, at.end);
  const hunk = hunks.get(reported.file!)?.find((each) => Math.max(first, each.first) <= Math.min(last, each.last));
  return hunk && { path: reported.file!, first: Math.max(first, hunk.first) };
}

function commentText(group: readonly Item[], scope: string): string {
  const markers = group.map((item) => markerFor(item, scope)).join("\n");
  const explanations = group.flatMap(({ reported }) => [
    ...explanationOf(shortened(reported)),
    `<sub>${inlineCode(`${reported.file}:${reported.line}`)} · \`mcp-codemod explain ${reported.rule}\`</sub>`,
  ]);
  return [markers, ...explanations].join("\n\n");
}

function summaryLine(item: Item, scope: string): string {
  const { rule, file, line, message } = shortened(item.reported);
  return `- ${inlineCode(`${file}:${line}`)} **${rule}** ${markdownMessage(message)} ${markerFor(item, scope)}`;
}

function shortened(finding: ReportedFinding): ReportedFinding {
  const cut = (text: string): string => (text.length > MAX_SENTENCE ? `${text.slice(0, MAX_SENTENCE)}…` : text);
  return {
    ...finding,
    message: cut(finding.message),
    effect: finding.effect && cut(finding.effect),
    help: cut(finding.help),
    related: finding.related.slice(0, MAX_NOTES).map((note) => ({ ...note, message: cut(note.message) })),
  };
}
