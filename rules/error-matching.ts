import type { Rule } from "./rule.ts";
import { mentions, placed, SDK_1, usesOf, whenOnSdk2 } from "./shared/migration.ts";

/** The prefix as the operand of a test or a replacement, or in a regular expression. Text that only says it is left. */
const PREFIX =
  /(?<=(?:\.(?:includes|startsWith|indexOf|replace|replaceAll|split|match)\(|RegExp\(|[=!]==?)\s{0,40}["'`]\^?|[(=,:!]\s{0,40}\/[\^(?:]{0,4})MCP error\b/g;

export const errorMatching: Rule = {
  id: "error-matching",
  severity: "warning",
  summary: "Code recognises an error in a form that SDK 2 no longer gives it.",
  *audit(server) {
    const when = whenOnSdk2(server);
    if (!when) return;
    for (const at of mentions(server, PREFIX)) {
      yield {
        ...placed({ at }),
        when,
        resolvedBy: "person",
        message: "This matches the `MCP error` prefix, which SDK 2 does not put on its messages",
        effect: "The test matches no error that SDK 2 makes, so the branch behind it is lost.",
        help: "Test the error's `code`.",
      };
    }
    if (server.sdk?.name !== SDK_1) return;
    const unguarded = usesOf(server, /^client\.callTool$/).filter(({ caught }) => !caught);
    for (const use of usesOf(server, /^client\.callTool\.isError$/)) {
      if (use.caught || !unguarded.some(({ at }) => at.file === use.at.file)) continue;
      yield {
        ...placed(use),
        when,
        resolvedBy: "person",
        message: "`isError` is all that is checked after `callTool`",
        effect: "Once the called server is on SDK 2, an unknown tool rejects the call and never reaches this check.",
        help: "Also catch the rejection, which has the code -32602.",
      };
    }
  },
};
