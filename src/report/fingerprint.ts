import { createHash } from "node:crypto";
import type { Finding } from "../model/finding.ts";
import type { Sources } from "../project/sources.ts";

/** What identifies a finding when its line number does not. Baselines and posted comments store these. */
export interface Fingerprint {
  readonly rule: string;
  readonly file?: string;
  readonly tool?: string;
  /** Digests of the faulty code and of what stands on either side of it, all blind to formatting. */
  readonly code: string;
  readonly before: string;
  readonly after: string;
}

const CONTEXT_LENGTH = 60;
/** Wide enough to hold `CONTEXT_LENGTH` characters of code at any usual indentation. */
const CONTEXT_WINDOW = 1000;

/** The rule and the code must always agree. These say what else must, from the surest match to the loosest. */
const MATCHES: readonly (readonly (keyof Fingerprint)[])[] = [
  ["file", "tool", "before", "after"],
  ["file", "before", "after"],
  ["file", "tool", "before"],
  ["file", "tool", "after"],
  ["tool", "before", "after"],
  ["file", "tool"],
  ["tool"],
];

/** `nameOf` gives the name under which a file is to be stored or compared. */
export function fingerprintOf(
  { rule, at, message, tools: [tool] }: Pick<Finding, "rule" | "at" | "message" | "tools">,
  sources: Sources,
  nameOf: (file: string) => string,
): Fingerprint {
  if (!at) return { rule, tool, code: digest(message), before: "", after: "" };
  const { text } = sources.read(at.file);
  const before = withoutFormatting(text.slice(Math.max(0, at.start - CONTEXT_WINDOW), at.start));
  const after = withoutFormatting(text.slice(at.end, at.end + CONTEXT_WINDOW));
  return {
    rule,
    file: nameOf(at.file),
    tool,
    code: digest(withoutFormatting(withoutBlock(text.slice(at.start, at.end)))),
    before: digest(before.slice(-CONTEXT_LENGTH)),
    after: digest(after.slice(0, CONTEXT_LENGTH)),
  };
}

/** One string each, for formats that track findings by a key. Look-alikes are told apart by their order. */
export function fingerprintKeys(fingerprints: readonly Fingerprint[]): string[] {
  const counts = new Map<string, number>();
  return fingerprints.map(({ rule, tool, code }) => {
    const key = digest(JSON.stringify([rule, tool, code]));
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return `${key}:${counts.get(key)}`;
  });
}

/** Pairs findings one to one, so that a copy of a known fault is still new. Returns what is left on each side. */
export function compareFingerprints<Known extends Fingerprint, Current extends Fingerprint>(
  known: readonly Known[],
  current: readonly Current[],
): { added: Current[]; gone: Known[] } {
  const gone = new Set(known);
  let added = [...current];
  for (const fields of MATCHES) {
    const keyOf = (print: Fingerprint): string =>
      JSON.stringify([print.rule, print.code, ...fields.map((field) => print[field])]);
    const candidates = new Map<string, Known[]>();
    for (const print of [...gone].reverse()) {
      const key = keyOf(print);
      if (!candidates.has(key)) candidates.set(key, []);
      candidates.get(key)!.push(print);
    }
    added = added.filter((print) => {
      const match = candidates.get(keyOf(print))?.pop();
      return !(match && gone.delete(match));
    });
  }
  return { added, gone: [...gone] };
}

export function isFingerprint(value: unknown): value is Fingerprint {
  const { rule, file = "", tool = "", code, before, after } = Object(value) as Record<string, unknown>;
  return [rule, file, tool, code, before, after].every((field) => typeof field === "string");
}

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

/** Drops what a formatter may change: white space, commas, semicolons and the kind of quote. */
function withoutFormatting(code: string): string {
  return code.replace(/[\s,;]+/g, "").replace(/['`]/g, '"');
}

/** A fault at an `if`, a `catch` or a function is the same fault after an edit inside the block. */
function withoutBlock(code: string): string {
  const opening = code.search(/(?<=[\w)>] ?)[{:](?=[ \t]*[\r\n])/);
  return opening < 0 ? code : code.slice(0, opening);
}
