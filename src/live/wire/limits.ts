export const MEBIBYTE = 1024 * 1024;

/** The longest line or HTTP body that is read. */
export const MAX_FRAME_BYTES = 64 * MEBIBYTE;
export const MAX_NESTING = 500;
/** Lines and messages other than replies, between one request and the next. */
export const MAX_UNASKED_MESSAGES = 20_000;
/** Everything that a server sends between one request and the next. */
export const MAX_BURST_BYTES = 256 * MEBIBYTE;

export function inMebibytes(bytes: number): string {
  return `${Number((bytes / MEBIBYTE).toFixed(1))} MiB`;
}

/** What the official clients wait for a reply. */
export const DEFAULT_TIMEOUT_MS = 60_000;
