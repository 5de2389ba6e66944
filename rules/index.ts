import type { Finding } from "../src/model/finding.ts";
import type { Server } from "../src/model/server.ts";
import type { Rule } from "./rule.ts";

export const rules: readonly Rule[] = [];

export function runRules(servers: readonly Server[], selected: readonly Rule[] = rules): Finding[] {
  return selected.flatMap(({ id, severity, check }) =>
    servers.flatMap((server) => [...(check?.(server) ?? [])].map((fault) => ({ rule: id, severity, ...fault }))),
  );
}
