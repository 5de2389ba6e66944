/** The revisions that open with `initialize`, newest first. */
export const LEGACY_REVISIONS: readonly string[] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
export const NEWEST_LEGACY = LEGACY_REVISIONS[0]!;
/** The revision without a handshake, in which each request names its own revision. */
export const MODERN = "2026-07-28";

export const REVISION_KEY = "io.modelcontextprotocol/protocolVersion";
export const METHOD_NOT_FOUND = -32601;

/** Revisions are dates, so they sort as text. */
export function isModern(revision: string): boolean {
  return revision >= MODERN;
}
