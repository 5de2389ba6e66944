import type { Report } from "./report.ts";

/** 1 when an error is left, 2 when source was read and holds no server or one could not be run, else 0. */
export function exitCodeOf({ servers, findings, live }: Report): 0 | 1 | 2 {
  if (servers?.length === 0 || live?.servers.some(({ error }) => error)) return 2;
  return findings.some(({ severity }) => severity === "error") ? 1 : 0;
}
