import type { Rule } from "./rule.ts";
import { placed, SDK_1 } from "./shared/migration.ts";
import { schemasOf } from "./shared/schema-verdict.ts";
import { verdictOn } from "./shared/schemas.ts";

export const draft07Output: Rule = {
  id: "draft-07-output",
  severity: "warning",
  summary: "SDK 1 marks each output schema as draft-07, which some clients have refused.",
  *audit(server) {
    if (server.sdk?.name !== SDK_1) return;
    const uses = schemasOf(server).filter(
      (use) => use.side === "output" && use.tool.level === "high" && !verdictOn(use)?.unconverted,
    );
    const [first] = uses;
    if (!first) return;
    yield {
      ...placed(first.schema),
      when: "now",
      resolvedBy: "renamer",
      tools: [...new Set(uses.flatMap(({ tool }) => tool.name ?? []))],
      message: "Output schemas are published as JSON Schema draft-07",
      effect: "The official clients accept them. A client that validates only draft 2020-12 refuses these tools.",
      help: "Move to SDK 2, which publishes draft 2020-12.",
    };
  },
};
