import type { Shape } from "../src/model/value.ts";
import type { Rule } from "./rule.ts";
import { safeFix } from "./shared/edit-site.ts";

const EVENT_STREAM = "text/event-stream";

export const sseContentType: Rule = {
  id: "sse-content-type",
  severity: "error",
  summary: "A hand-written event stream is sent with the wrong content type.",
  *check({ http }) {
    for (const { write, contentType } of http.eventStreams) {
      if (contentType && !contentType.shapes.every(isWrong)) continue;
      const stated = contentType?.shapes[0];
      const at = contentType?.at;
      yield {
        // Middleware that the analysis does not see may set a type that is missing here.
        confidence: stated?.certain ? "high" : "low",
        at: at ?? write,
        tools: [],
        message: stated
          ? `An event stream is sent as ${JSON.stringify(stated.literal)}`
          : "An event stream is sent with no `Content-Type`",
        effect: 'The client fails with "Unexpected content type", or cannot parse the body.',
        help: `Send the header \`Content-Type: ${EVENT_STREAM}\`.`,
        related: [{ at: write, message: "An event is written here" }],
        fix: at && safeFix(`Send it as \`${EVENT_STREAM}\``, { kind: "replace-string", at, text: EVENT_STREAM }),
      };
    }
  },
};

function isWrong({ literal }: Shape): boolean {
  return typeof literal === "string" && literal.split(";")[0]!.trim().toLowerCase() !== EVENT_STREAM;
}
