import { count } from "../report/count.ts";
import { withoutLogCommands } from "../report/markdown-text.ts";
import { printable } from "../report/printable.ts";
import { Refusal } from "./github-client.ts";
import type { Post, PullRequest, Review } from "./pull-request.ts";

/** All that one run would change on a pull request. */
export interface Plan {
  readonly commit: string;
  readonly review?: Review;
  /** The same findings with no inline comment. */
  readonly summaryOnly?: Review;
  readonly deletions: readonly Post[];
  readonly rewrites: readonly Post[];
}

/** Returns false when the token may not post, as is the case for a pull request from a fork. */
export async function publish(plan: Plan, pull: PullRequest, notify: (message: string) => void): Promise<boolean> {
  try {
    await postReview(plan, pull, notify);
  } catch (error) {
    if (!isRefusal(error, 403)) throw error;
    return false;
  }
  const chores = [
    ...plan.deletions.map((post) => () => pull.deleteComment(post)),
    ...plan.rewrites.map((post) => () => pull.rewriteReview(post)),
  ];
  for (const chore of chores) {
    try {
      await chore();
    } catch (error) {
      // A person may have deleted it meanwhile, and a post that stays behind does not undo the review.
      if (!(error instanceof Refusal)) throw error;
      if (error.status !== 404) notify(`could not clear a fixed finding: ${error.message}`);
    }
  }
  return true;
}

async function postReview(plan: Plan, pull: PullRequest, notify: (message: string) => void): Promise<void> {
  const { review, summaryOnly, commit } = plan;
  if (!review) return notify("nothing new to post");
  try {
    await pull.post(review, commit);
    notify(`posted a review with ${count(review.comments.length, "inline comment")}`);
  } catch (error) {
    // One comment that GitHub cannot place fails the whole review, and the answer does not say which.
    if (!isRefusal(error, 422) || review.comments.length === 0 || !summaryOnly) throw error;
    await pull.post(summaryOnly, commit);
    notify(`posted the findings as a summary, because ${error.message}`);
  }
}

function isRefusal(error: unknown, status: number): error is Refusal {
  return error instanceof Refusal && error.status === status;
}

/** What `--dry-run` prints. */
export function describePlan({ review, deletions, rewrites, commit }: Plan): string {
  const steps = [
    ...(review ? [step(`Post a review of ${commit}:`, review.body)] : []),
    ...(review?.comments ?? []).map(({ path, first, last, body }) =>
      step(`With a comment on ${path}:${first}${last > first ? `-${last}` : ""}:`, body),
    ),
    ...deletions.map(({ id }) => `Delete comment ${id}, whose finding is fixed.`),
    ...rewrites.map(({ id, body }) => step(`Change the summary of review ${id} to:`, body)),
  ];
  return `${withoutLogCommands(steps.join("\n\n")) || "Nothing new to post."}\n`;
}

/** The bar keeps a quoted line from starting with a workflow command. */
function step(heading: string, body: string): string {
  return [heading, ...body.split("\n").map((line) => `  | ${line}`)].map(printable).join("\n");
}
