import { PLAIN_METHODS } from "../src/model/console-methods.ts";
import type { Sink, Write } from "../src/model/server.ts";
import type { Rule } from "./rule.ts";
import { noteAt } from "./shared/calls.ts";
import { safeFix } from "./shared/edit-site.ts";

const STRAY_LINE = "The client receives text that is no protocol message: it reports a parse error, or disconnects.";
const LOST_REPLY = `${STRAY_LINE} Text with no newline also destroys the next reply, and that call times out.`;

const LOGGER_HELP: Readonly<Record<string, string>> = {
  dotenv: "Pass `quiet: true`, and leave `debug` off.",
  pino: "Pass `process.stderr` as the stream. With a `transport`, set `destination: 2` in each target's options.",
  winston: "List every level in the Console transport's `stderrLevels`.",
  bunyan: "Set `stream: process.stderr`.",
  consola: "Create the logger with `stdout: process.stderr`.",
  loglevel: "Give it a `methodFactory` that returns `console.error`.",
  signale: "Create it with `stream: process.stderr`.",
  log4js: "Use an appender of type `stderr`.",
  tslog: 'Set `type: "hidden"`, and attach a transport that writes to stderr.',
  fastify: "Set `logger: { stream: process.stderr }`.",
  util: "Use `console.error`.",
  logging: "Give the handler `sys.stderr`, which is its default.",
  rich: "Create the console with `stderr=True`.",
  loguru: "Add `sys.stderr` as the sink.",
  structlog: "Configure it with `logger_factory=structlog.PrintLoggerFactory(sys.stderr)`.",
};

export const stdoutWrite: Rule = {
  id: "stdout-write",
  severity: "error",
  summary: "A write can reach stdout in a run that serves MCP on stdio.",
  *check(server) {
    for (const write of server.writes) {
      const { at, sink, chain, doubt, tool, inputHint } = write;
      const transport = server.transports.find(({ kind }) => kind === "stdio");
      yield {
        confidence: doubt ? "low" : "high",
        at,
        tools: tool ? [tool] : [],
        message: describe(write),
        effect: ["console", "print", "logger"].includes(sink.kind) ? STRAY_LINE : LOST_REPLY,
        help: helpFor(sink),
        related: [...chain, ...noteAt(transport?.at, "The same run serves MCP on stdio here")],
        fix: safeFix("Send the output to stderr", { kind: "to-stderr", at, sink }),
        inputHint,
      };
    }
  },
};

function describe({ sink, doubt }: Write): string {
  const fact = `${subjectOf(sink)} writes to stdout, which carries the protocol`;
  return doubt ? `${fact} (uncertain: ${doubt})` : fact;
}

function subjectOf(sink: Sink): string {
  switch (sink.kind) {
    case "console":
      return `\`console.${sink.method}\``;
    case "print":
      return `\`${sink.api}\``;
    case "child":
      return `The child process of \`${sink.api}\``;
    case "logger":
      return sink.library === "util" ? "`util.log`" : `\`${sink.library}\``;
    default:
      return "This call";
  }
}

function helpFor(sink: Sink): string {
  switch (sink.kind) {
    case "console":
      return PLAIN_METHODS.includes(sink.method)
        ? "Use `console.error`."
        : "Call it on a `new console.Console(process.stderr)`.";
    case "print":
      return `Pass \`${sink.keyword}=sys.stderr\`.`;
    case "child":
      return "Give the child stderr as its stdout, or pipe its output and read it.";
    case "logger":
      return LOGGER_HELP[sink.library] ?? "Configure it to write to stderr.";
    default:
      return "Write to stderr instead.";
  }
}
