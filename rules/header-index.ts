import type { Rule } from "./rule.ts";
import { placed, usesOf, whenOnSdk2 } from "./shared/migration.ts";

/** Any member of the request's headers but a method of `Headers`. */
const HEADER =
  /^context\.(?:requestInfo|http\.req)\.headers\.(?!(?:get|has|getSetCookie|entries|keys|values|forEach|append|set|delete)$)[^.]+$/;

export const headerIndex: Rule = {
  id: "header-index",
  severity: "error",
  summary: "A request header is read as a field, but SDK 2 holds the headers in a `Headers` object.",
  *audit(server) {
    const when = whenOnSdk2(server);
    if (!when) return;
    for (const use of usesOf(server, HEADER)) {
      yield {
        ...placed(use),
        when,
        resolvedBy: "person",
        message: "This header is read as a field, which a `Headers` object does not have",
        effect: "On SDK 2 the read gives undefined, with no error. The renamer leaves no mark here.",
        help: "On SDK 2, read it with `ctx.http?.req?.headers.get(name)`, which gives null for a missing header.",
      };
    }
  },
};
