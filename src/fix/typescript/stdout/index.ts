import { Node } from "ts-morph";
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
  const nodeAt = (span: Span): Node => files.find(span, (_): _ is Node => true, "a name or expression");
  switch (sink.kind) {
    case "console":
      return redirectConsole(rewrite, nodeAt(at), nodeAt(sink.reference), sink.method);
    case "stream":
      return redirectStream(rewrite, nodeAt(at), nodeAt(sink.reference));
    case "descriptor":
      return redirectDescriptor(rewrite, files.find(at, isInvocation, "a call"), nodeAt(sink.reference));
    case "child":
      return redirectChild(
        rewrite,
        files.find(at, isInvocation, "a call"),
        sink.api,
        sink.reference && nodeAt(sink.reference),
      );
    case "logger":
      return redirectLogger(rewrite, files.find(at, isInvocation, "a call"), sink.library);
  }
}
