import type { Rule } from "./rule.ts";
import { declarationOf } from "./shared/calls.ts";
import { safeFix } from "./shared/edit-site.ts";

export const paramsArguments: Rule = {
  id: "params-arguments",
  severity: "error",
  summary: "A handler looks for a tool's arguments in `params` instead of `params.arguments`.",
  *check({ strayParams, tools }) {
    for (const { at, key, tool, isArgument } of strayParams) {
      const meant = isArgument ? `params.arguments.${key}` : "params.arguments";
      yield {
        confidence: "high",
        at,
        tools: tool ? [tool] : [],
        message: `\`params.${key}\` is always undefined, as a \`tools/call\` request has no such key`,
        effect: "The tool never sees what the client sent.",
        help: `Read \`${meant}\`.`,
        related: declarationOf(tool ? tools.find(({ name }) => name === tool) : undefined),
        fix: safeFix(`Read \`${meant}\``, { kind: "read-arguments", at, key, isArgument }),
      };
    }
  },
};
