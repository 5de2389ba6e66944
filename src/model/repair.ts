import type { Sink } from "./server.ts";
import type { Span } from "./span.ts";

/** A rule's answer to a fault, as data. Each language's speller turns the repairs into text edits. */
export interface Fix {
  /** It changes only runs that were already broken for the client, or only moves log output to stderr. */
  readonly safe: boolean;
  readonly description: string;
  /** They land together or not at all. */
  readonly repairs: readonly Repair[];
}

export type Repair =
  /** Make a function that falls off its end, or leaves by the bare `return` at `at`, return a result. */
  | { readonly kind: "return-result"; readonly function: Span; readonly at?: Span; readonly result: FallbackResult }
  /** Use a result in place of the expression at `at` whenever that is undefined or null. */
  | { readonly kind: "default-result"; readonly at: Span; readonly result: FallbackResult }
  /** Send the output of the write at `at` to stderr. */
  | { readonly kind: "to-stderr"; readonly at: Span; readonly sink: Sink };

export interface FallbackResult {
  readonly text: string;
  readonly isError: boolean;
}

/** Replaces a span with text; an empty span inserts. */
export interface Edit extends Span {
  readonly text: string;
}
