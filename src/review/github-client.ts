import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../model/user-error.ts";

const MAX_ATTEMPTS = 4;
const MAX_REDIRECTS = 5;
const MAX_PAGES = 100;
const MAX_WAIT_SECONDS = 300;
const TIMEOUT_SECONDS = 60;
const SECONDS_BETWEEN_WRITES = 1;

type Method = "GET" | "POST" | "PUT" | "DELETE";

/** GitHub understood the request and said no. A rate limit is never one of these. */
export class Refusal extends UserError {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

interface Reply {
  readonly status: number;
  readonly headers: Headers;
  readonly text: string;
}

/** The few REST calls that a review needs. It talks to one origin only, whatever links and redirects say. */
export class GitHubClient {
  readonly #api: URL;
  readonly #token: string | undefined;
  readonly #notify: (message: string) => void;
  #lastWrite = -Infinity;

  constructor(api: URL, token: string | undefined, notify: (message: string) => void) {
    this.#api = api;
    this.#token = token;
    this.#notify = notify;
  }

  async get<Result>(path: string): Promise<Result> {
    return parse(await this.#request("GET", this.#url(path)), path) as Result;
  }

  async list<Item>(path: string): Promise<Item[]> {
    const items: Item[] = [];
    let url = this.#url(`${path}?per_page=100`);
    for (let page = 0; page < MAX_PAGES; page++) {
      const reply = await this.#request("GET", url);
      const found = parse(reply, path);
      if (!Array.isArray(found)) throw new UserError(`GitHub's answer for ${path} is not a list`);
      items.push(...(found as Item[]));
      const next = /<([^>]+)>;\s*rel="next"/.exec(reply.headers.get("link") ?? "")?.[1];
      if (!next) return items;
      url = new URL(next, url);
    }
    throw new UserError(`GitHub's answer for ${path} has more than ${MAX_PAGES} pages`);
  }

  /** Await each write before the next: GitHub asks for them in series, a second apart. */
  async write(method: Exclude<Method, "GET">, path: string, body?: object): Promise<void> {
    await sleep(Math.max(0, this.#lastWrite + SECONDS_BETWEEN_WRITES * 1000 - performance.now()));
    try {
      await this.#request(method, this.#url(path), body);
    } finally {
      this.#lastWrite = performance.now();
    }
  }

  #url(path: string): URL {
    return new URL(this.#api.href.replace(/\/*$/, "") + path);
  }

  async #request(method: Method, url: URL, body?: object): Promise<Reply> {
    for (let attempt = 1; ; attempt++) {
      const reply = await this.#follow(method, url, body);
      if (reply.status < 300) return reply;
      const answer = `GitHub answered ${method} ${url.pathname} with ${reply.status}: ${reason(reply)}`;
      // A POST that failed on GitHub's side may still have taken effect, and repeating it would post twice.
      const outage = reply.status >= 500 && method !== "POST";
      const seconds = rateLimitWait(reply, attempt) ?? (outage ? attempt : undefined);
      if (seconds === undefined) throw new Refusal(reply.status, answer);
      if (attempt === MAX_ATTEMPTS || seconds > MAX_WAIT_SECONDS) {
        throw new UserError(`${answer}; try again in ${seconds} s`);
      }
      this.#notify(`${answer}; waiting ${seconds} s`);
      await sleep(seconds * 1000);
    }
  }

  async #follow(method: Method, start: URL, body?: object): Promise<Reply> {
    for (let url = start, hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const reply = await this.#send(method, url, body);
      const location = reply.headers.get("location");
      if (reply.status < 300 || reply.status >= 400 || !location) return reply;
      url = new URL(location, url);
    }
    throw new UserError(`GitHub redirected ${start.pathname} more than ${MAX_REDIRECTS} times`);
  }

  async #send(method: Method, url: URL, body?: object): Promise<Reply> {
    if (url.origin !== this.#api.origin) {
      throw new UserError(`refusing to follow a link to ${url.origin}: the token goes to ${this.#api.origin} only`);
    }
    try {
      const response = await fetch(url, {
        method,
        redirect: "manual",
        signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1000),
        headers: {
          accept: "application/vnd.github+json",
          "user-agent": "mcp-codemod",
          "x-github-api-version": "2022-11-28",
          ...(this.#token && { authorization: `Bearer ${this.#token}` }),
          ...(body && { "content-type": "application/json" }),
        },
        ...(body && { body: JSON.stringify(body) }),
      });
      return { status: response.status, headers: response.headers, text: await response.text() };
    } catch (error) {
      const { message, cause } = error as Error;
      throw new UserError(`cannot reach ${url.origin}: ${cause instanceof Error ? cause.message : message}`);
    }
  }
}

/** Seconds to wait, or undefined when the reply is not a rate limit. A 403 can also mean a missing permission. */
function rateLimitWait({ status, headers, text }: Reply, attempt: number): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const retryAfter = Number(headers.get("retry-after") ?? NaN);
  if (retryAfter >= 0) return retryAfter;
  const reset = Number(headers.get("x-ratelimit-reset") ?? NaN);
  if (headers.get("x-ratelimit-remaining") === "0" && reset > 0) {
    return Math.max(1, Math.ceil(reset - Date.now() / 1000));
  }
  return status === 429 || /rate limit/i.test(text) ? 60 * 2 ** (attempt - 1) : undefined;
}

function parse(reply: Reply, path: string): unknown {
  try {
    return JSON.parse(reply.text);
  } catch {
    throw new UserError(`the answer for ${path} is not JSON; check that GITHUB_API_URL names GitHub's REST API`);
  }
}

function reason({ text }: Reply): string {
  let said = text;
  try {
    const { message, errors } = JSON.parse(text) as { message?: string; errors?: unknown };
    said = [message, errors && JSON.stringify(errors)].filter(Boolean).join(" ");
  } catch {
    // A proxy or an outage page answers in HTML.
  }
  return said.slice(0, 300);
}
