import { readFileSync } from "node:fs";
import { causeOf, UserError } from "../model/user-error.ts";

/** Which pull request to review, and how to reach it. */
export interface Connection {
  readonly api: URL;
  readonly token?: string;
  /** `owner/name`. */
  readonly repository: string;
  readonly number: number;
  /** The head commit for which Actions started this run. */
  readonly eventHead?: string;
}

interface ActionsEvent {
  readonly pull_request?: { readonly number?: number; readonly head?: { readonly sha?: string } };
  readonly issue?: { readonly number?: number; readonly pull_request?: object };
}

export function connectionFrom(env: NodeJS.ProcessEnv, pr: string | undefined): Connection {
  const address = env.GITHUB_API_URL || "https://api.github.com";
  const api = URL.canParse(address) ? new URL(address) : undefined;
  if (!api || !/^https?:$/.test(api.protocol) || api.username || api.password || api.search || api.hash) {
    throw new UserError("GITHUB_API_URL must be a plain address, such as https://api.github.com");
  }
  const token = env.GITHUB_TOKEN?.trim() || undefined;
  // Checked here because fetch quotes a bad header in its error.
  if (token && /[^!-~]/.test(token)) throw new UserError("GITHUB_TOKEN holds characters that no token has");
  const repository = env.GITHUB_REPOSITORY ?? "";
  if (!/^[\w-]+\/(?!\.\.?$)[\w.-]+$/.test(repository)) throw new UserError("set GITHUB_REPOSITORY to OWNER/NAME");

  if (pr !== undefined) {
    if (!/^[1-9]\d{0,9}$/.test(pr)) throw new UserError(`--pr needs a pull request's number, not "${pr}"`);
    return { api, token, repository, number: Number(pr) };
  }
  const event = env.GITHUB_EVENT_PATH ? readEvent(env.GITHUB_EVENT_PATH) : {};
  const number = event.pull_request?.number ?? (event.issue?.pull_request && event.issue.number);
  if (typeof number !== "number") throw new UserError("no pull request: pass --pr N, or run on a pull_request event");
  return { api, token, repository, number, eventHead: event.pull_request?.head?.sha };
}

function readEvent(file: string): ActionsEvent {
  try {
    return Object(JSON.parse(readFileSync(file, "utf8"))) as ActionsEvent;
  } catch (error) {
    throw new UserError(`cannot read the event in ${file}: ${causeOf(error)}`);
  }
}
