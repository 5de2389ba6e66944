import { compareFingerprints, type Fingerprint } from "../report/fingerprint.ts";
import { markerIn } from "./marker.ts";
import type { Post } from "./pull-request.ts";

/** What earlier runs posted, set against what is wrong now. */
export interface History<Item> {
  /** The findings that no comment or summary has. */
  readonly unposted: readonly Item[];
  /** How many standing findings have a comment, and how many a line in a summary. */
  readonly commented: number;
  readonly listed: number;
  /** Comments on fixed findings that nobody replied to. */
  readonly deletions: readonly Post[];
  /** Summaries, with their fixed findings struck out. */
  readonly rewrites: readonly Post[];
}

export interface Earlier {
  readonly comments: readonly Post[];
  readonly reviews: readonly Post[];
  readonly scope: string;
  /** False when the scan could not have seen the finding, so that its absence proves nothing. */
  readonly wasJudged: (print: Fingerprint) => boolean;
}

export function historyOf<Item extends Fingerprint>(current: readonly Item[], earlier: Earlier): History<Item> {
  const { scope } = earlier;
  // Quoted source may look like a marker. It comes after a comment's first paragraph, and never ends a summary's line.
  const comments = earlier.comments.map((post) => ({
    post,
    prints: (post.body.split(/\r?\n\r?\n/, 1)[0] ?? "").split("\n").flatMap((line) => markerIn(line, scope) ?? []),
  }));
  const reviews = earlier.reviews.map((post) => ({
    post,
    lines: post.body.split(/\r?\n/).map((text) => ({ text, print: markerIn(text, scope) })),
  }));
  const commented = comments.flatMap(({ prints }) => prints);
  const listed = reviews.flatMap(({ lines }) => lines.flatMap(({ print }) => print ?? []));

  const { added, gone } = compareFingerprints([...commented, ...listed], current);
  const fixed = new Set<Fingerprint | undefined>(gone.filter(earlier.wasJudged));
  return {
    unposted: added,
    commented: commented.filter((print) => !fixed.has(print)).length,
    listed: listed.filter((print) => !fixed.has(print)).length,
    deletions: comments
      .filter(({ post, prints }) => !post.hasReplies && prints.length > 0 && prints.every((print) => fixed.has(print)))
      .map(({ post }) => post),
    rewrites: reviews
      .filter(({ lines }) => lines.some(({ print }) => fixed.has(print)))
      .map(({ post, lines }) => ({
        ...post,
        body: lines.map(({ text, print }) => (fixed.has(print) ? struckOut(text) : text)).join("\n"),
      })),
  };
}

function struckOut(item: string): string {
  return `- Fixed: ~~${item.slice("- ".length, item.lastIndexOf("<!--")).trim()}~~`;
}
