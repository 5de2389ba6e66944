import type { Sink } from "../../../model/server.ts";
import type { Span } from "../../../model/span.ts";
import type { Rewrite } from "../rewrite.ts";
import { isInvocation } from "../syntax.ts";
import { redirectChild } from "./children.ts";
import { redirectConsole } from "./console.ts";
import { redirectLogger } from "./loggers.ts";
import { redirectDescriptor, redirectStream } from "./streams.ts";

export function toStderr(rewrite: Rewrite, { at, sink }: { at: Span; sink: Sink }): void {
  const { files } = rewrite;
  switch (sink.kind) {
    case "console":
      return redirectConsole(rewrite, files.node(at), files.node(sink.reference), sink.method);
    case "stream":
      return redirectStream(rewrite, files.node(at), files.node(sink.reference));
    case "descriptor":
      return redirectDescriptor(rewrite, files.find(at, isInvocation, "a call"), files.node(sink.reference));
    case "child":
      return redirectChild(
        rewrite,
        files.find(at, isInvocation, "a call"),
        sink.api,
        sink.reference && files.node(sink.reference),
      );
    case "logger":
      return redirectLogger(rewrite, files.find(at, isInvocation, "a call"), sink.library);
  }
}
