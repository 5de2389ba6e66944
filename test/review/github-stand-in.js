import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const TOKEN = "ghs_standInToken";
export const BOT = { login: "github-actions[bot]", type: "Bot" };
const MAX_BODY = 65_536;
const COMMENT_KEYS = new Set(["path", "body", "line", "side", "start_line", "start_side"]);

/** One pull request on a loopback server, with the rules that GitHub documents for its review endpoints. */
export class GitHubStandIn {
  comments = [];
  reviews = [];
  /** Every request, as `{ method, path, body, authorization, time, status }`. */
  requests = [];
  /** The account behind the token. */
  user = BOT;
  readOnly = false;
  maxPageSize = 100;
  /** Files that are too large for a patch, and so for a comment. */
  withoutPatch = new Set();
  /** Changed files that the repository does not have, listed first, to fill pages. */
  fillers = [];
  #interruptions = [];
  #nextId = 1;
  #server = createServer((request, response) => void this.#serve(request, response));
  #repository;

  /** The pull request merges the repository's branch `change` into `main`. */
  constructor(repository) {
    this.#repository = repository;
  }

  static async start(t, repository) {
    const github = new GitHubStandIn(repository);
    await once(github.#server.listen(0, "127.0.0.1"), "listening");
    t.after(() => github.#server.close().closeAllConnections());
    return github;
  }

  get url() {
    return `http://127.0.0.1:${this.#server.address().port}`;
  }

  get env() {
    return { GITHUB_API_URL: `${this.url}/api/v3`, GITHUB_REPOSITORY: "acme/server", GITHUB_TOKEN: TOKEN };
  }

  get writes() {
    return this.requests.filter(({ method }) => method !== "GET");
  }

  /** Gives `reply` to the next request whose "METHOD /path" matches. */
  interrupt(pattern, reply) {
    this.#interruptions.push({ pattern, reply });
  }

  addComment(comment) {
    this.comments.push({ id: this.#nextId++, ...comment });
  }

  async #serve(request, response) {
    const url = new URL(request.url, this.url);
    const { method, headers } = request;
    const body = headers["content-type"] ? await json(request) : undefined;
    const route = `${method} ${url.pathname.replace(/^\/api\/v3(\/repos\/acme\/server)?/, "")}`;
    const due = this.#interruptions.findIndex(({ pattern }) => pattern.test(route));
    const reply =
      due >= 0 ? this.#interruptions.splice(due, 1)[0].reply : this.#answer(route, url, body, headers.authorization);
    const { status = 200 } = reply;
    const { authorization } = headers;
    this.requests.push({ method, path: request.url, body, authorization, time: performance.now(), status });
    response.writeHead(status, { "content-type": "application/json", ...reply.headers });
    response.end(JSON.stringify(reply.body));
  }

  #answer(route, url, body, authorization) {
    const forbidden = { status: 403, body: { message: "Resource not accessible by integration" } };
    const reading = route.startsWith("GET");
    if (authorization ? authorization !== `Bearer ${TOKEN}` : !reading) {
      return { status: 401, body: { message: "Bad credentials" } };
    }
    if (this.readOnly && !reading) return forbidden;
    const id = Number(/\d+$/.exec(route));
    const comment = this.comments.find((each) => each.id === id);
    const review = this.reviews.find((each) => each.id === id);
    if (route === "GET /user") return this.user.type === "Bot" ? forbidden : { body: this.user };
    if (route === "GET /pulls/7") return { body: this.#pullRequest() };
    if (route === "GET /pulls/7/files") return this.#page(url, this.#files());
    if (route === "GET /pulls/7/comments") return this.#page(url, this.comments);
    if (route === "GET /pulls/7/reviews") return this.#page(url, this.reviews);
    if (route === "POST /pulls/7/reviews") return this.#createReview(body);
    if (review && route === `PUT /pulls/7/reviews/${id}`) {
      return body.body ? { body: Object.assign(review, { body: body.body }) } : unprocessable("Body is missing");
    }
    if (comment && route === `DELETE /pulls/comments/${id}`) {
      this.comments.splice(this.comments.indexOf(comment), 1);
      return { status: 204 };
    }
    return { status: 404, body: { message: "Not Found" } };
  }

  #pullRequest() {
    const [head, base] = this.#repository.git("rev-parse", "change", "main").split("\n");
    return { number: 7, state: "open", head: { sha: head, ref: "change" }, base: { sha: base, ref: "main" } };
  }

  #files() {
    const diff = (...args) => this.#repository.git("diff", "-M", "main...change", ...args);
    const changed = Array.from(
      diff("--name-status", "-z").matchAll(/(?:R\d+\0([^\0]+)|[ADM])\0([^\0]+)\0/g),
      ([, previous, filename]) => {
        const patch = /^@@[^]*/m.exec(diff("--", filename, previous ?? filename))?.[0];
        return { filename, previous_filename: previous, patch: this.withoutPatch.has(filename) ? undefined : patch };
      },
    );
    return [...this.fillers.map((filename) => ({ filename, patch: "@@ -0,0 +1 @@\n+text" })), ...changed];
  }

  #page(url, items) {
    const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), this.maxPageSize);
    const page = Number(url.searchParams.get("page") ?? 1);
    const link = (number, rel) => `<${url.origin}${url.pathname}?per_page=${size}&page=${number}>; rel="${rel}"`;
    const links = [page > 1 && link(page - 1, "prev"), page * size < items.length && link(page + 1, "next")];
    return { body: items.slice((page - 1) * size, page * size), headers: { link: links.filter(Boolean).join(", ") } };
  }

  #createReview({ commit_id, event, body, comments = [] }) {
    if (commit_id !== this.#pullRequest().head.sha) return unprocessable("The commit is not the pull request's head");
    if (event !== "COMMENT" || !body) return unprocessable("A comment review needs an event and a body");
    if (body.length > MAX_BODY) return unprocessable("Body is too long");
    const files = this.#files();
    const problem = comments.map((comment) => problemWith(comment, files)).find(Boolean);
    if (problem) return unprocessable(problem);
    const review = { id: this.#nextId++, commit_id, body, user: this.user, state: "COMMENTED" };
    this.reviews.push(review);
    for (const comment of comments) this.addComment({ ...comment, user: this.user, pull_request_review_id: review.id });
    return { body: review };
  }
}

export function unprocessable(error) {
  return { status: 422, body: { message: "Unprocessable Entity", errors: [error] } };
}

function problemWith(comment, files) {
  const { path, body, line, side, start_line: start, start_side: startSide } = comment;
  if (Object.keys(comment).some((key) => !COMMENT_KEYS.has(key))) return "Unknown field";
  if (!body || body.length > MAX_BODY) return "Body is missing or too long";
  if (side !== "RIGHT" || (start !== undefined && startSide !== "RIGHT")) return "Side is missing or wrong";
  if (start >= line) return "Start line must precede the end line";
  const file = files.find(({ filename }) => filename === path);
  if (!file) return "Path could not be resolved";
  if (!file.patch) return "Diff is too large";
  const hunkOf = hunkByLine(file.patch);
  if (!hunkOf.has(line)) return "Line must be part of the diff";
  return hunkOf.get(start ?? line) === hunkOf.get(line) ? undefined : "Start line must be part of the same hunk";
}

/** Counts the patch's lines one by one, so that it does not share the product's reading of hunk headers. */
function hunkByLine(patch) {
  const hunkOf = new Map();
  let hunk;
  let line;
  for (const text of patch.split("\n")) {
    if (text.startsWith("@@")) [hunk, line] = [text, Number(/\+(\d+)/.exec(text)[1])];
    else if (/^[ +]/.test(text)) hunkOf.set(line++, hunk);
  }
  return hunkOf;
}
