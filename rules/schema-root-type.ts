import type { Rule } from "./rule.ts";
import { rootFaults } from "./shared/schemas.ts";

export const schemaRootType: Rule = {
  id: "schema-root-type",
  severity: "error",
  summary: "A tool schema is published without an object at its root, or is dropped.",
  check: (server) => rootFaults("schema-root-type", server),
};
