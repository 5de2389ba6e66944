import type { Rule } from "./rule.ts";
import { rootFaults } from "./shared/schemas.ts";

export const recursiveSchema: Rule = {
  id: "recursive-schema",
  severity: "error",
  summary: "A tool schema that refers to itself is published without an object at its root, or is dropped.",
  check: (server, sites) => rootFaults("recursive-schema", server, sites),
};
