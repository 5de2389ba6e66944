import type { Rule } from "./rule.ts";

export const stdoutRebound: Rule = {
  id: "stdout-rebound",
  severity: "error",
  summary: "Python's `sys.stdout` is replaced before serving, so the replies are lost.",
  *check({ reboundStdout }) {
    if (!reboundStdout) return;
    yield {
      confidence: "high",
      at: reboundStdout.at,
      tools: [],
      message: "`sys.stdout` is replaced here, and still is when the server starts to serve stdio",
      effect: "The SDK sends its replies to the other stream, so the client's handshake times out.",
      help: "Put `sys.stdout` back before serving, and send each stray write to stderr where it is made.",
      related: [{ at: reboundStdout.transport, message: "The transport takes hold of `sys.stdout` here" }],
    };
  },
};
