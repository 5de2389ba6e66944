import { appendFileSync } from "node:fs";
import { causeOf, UserError } from "../model/user-error.ts";
import { exitCodeOf } from "../report/exit-code.ts";
import { loadRenderer } from "../report/formats.ts";
import { renderMarkdown } from "../report/markdown.ts";
import { connectionFrom } from "../review/environment.ts";
import { GitHubClient } from "../review/github-client.ts";
import { describePlan, publish } from "../review/publish.ts";
import { PullRequest } from "../review/pull-request.ts";
import { type Outcome, review } from "../review/review.ts";
import type { Arguments, ExitCode } from "./command.ts";
import type { reviewOptions } from "./commands/review.ts";
import { usesColour, warn, writeResult } from "./output.ts";

/** A job summary may hold 1 MiB, and a UTF-16 unit takes at most three bytes. */
const MAX_SUMMARY_LENGTH = 340_000;

export async function runReview({ values, positionals, trailing }: Arguments<typeof reviewOptions>): Promise<ExitCode> {
  const { pr, "dry-run": dryRun, strict, unsafe, rule: rules } = values;
  const connection = connectionFrom(process.env, pr);
  if (!connection.token && !dryRun) throw new UserError("set GITHUB_TOKEN, or use --dry-run");
  const pull = new PullRequest(new GitHubClient(connection.api, connection.token, warn), connection);
  const paths = [...positionals, ...trailing];
  const request = { pull, paths, cwd: process.cwd(), strict, unsafe, rules, eventHead: connection.eventHead };

  const exitCode = await review(request, async (outcome) => {
    const { plan, report } = outcome;
    if (!plan) warn(`no MCP server found in ${paths.join(", ") || "this folder"} at the pull request's head`);
    else if (dryRun) await writeResult(describePlan(plan));
    else if (await publish(plan, pull, warn)) await print(outcome, "text");
    else {
      warn("the token may not post a review, so the findings are annotations; posting needs `pull-requests: write`");
      await print(outcome, "github");
      writeJobSummary(outcome);
    }
    return exitCodeOf(report);
  });
  if (exitCode === undefined) warn("the pull request has a newer commit, which its own run will review");
  return exitCode ?? 0;
}

async function print({ report, places }: Outcome, format: string): Promise<void> {
  const render = await loadRenderer(format);
  await writeResult(await render(report, { ...places, colour: usesColour() }));
}

function writeJobSummary({ report, places }: Outcome): void {
  const file = process.env.GITHUB_STEP_SUMMARY;
  if (!file) return;
  let page = renderMarkdown(report, places);
  if (page.length > MAX_SUMMARY_LENGTH) {
    page = `${page.slice(0, page.lastIndexOf("\n### ", MAX_SUMMARY_LENGTH))}\nThe rest are in the job's log.\n`;
  }
  try {
    appendFileSync(file, page);
  } catch (error) {
    throw new UserError(`cannot write the job summary to ${file}: ${causeOf(error)}`);
  }
}
