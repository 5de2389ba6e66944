import { defineCommand, type Options } from "../command.ts";
import { connectionOptions } from "../live-options.ts";

const { env, "env-file": envFile, timeout } = connectionOptions;

export const auditOptions = {
  format: { value: "NAME", description: "text (default), json, markdown, html or csv" },
  output: { value: "FILE", description: "write the result to a file" },
  strict: { description: "also report low-confidence findings" },
  shard: { value: "I/N", description: "audit only the Ith of N parts; give `audit` the JSON reports to merge them" },
  jobs: { value: "N", description: "how many projects to audit at once (default: the cores, at most 4)" },
  live: { description: "start each server, and add the revisions that it negotiates; no tool is called" },
  env,
  "env-file": envFile,
  timeout,
} as const satisfies Options;

export default defineCommand({
  usage: "[paths or JSON reports...] [options]",
  options: auditOptions,
  run: async (args) => (await import("../run-audit.ts")).runAudit(args),
});
