import type { Rule } from "./rule.ts";

/** It has no `check`: the scan raises it, once it knows which comments silenced a finding. */
export const staleIgnore: Rule = {
  id: "stale-ignore",
  severity: "warning",
  summary: "An ignore comment silences nothing.",
};
