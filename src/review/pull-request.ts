import { UserError } from "../model/user-error.ts";
import { hunksOf, type LineRange } from "./diff.ts";
import type { Connection } from "./environment.ts";
import { type GitHubClient, Refusal } from "./github-client.ts";

export interface InlineComment extends LineRange {
  readonly path: string;
  readonly body: string;
}

export interface Review {
  readonly body: string;
  readonly comments: readonly InlineComment[];
}

/** A comment, or the body of a review, that this account wrote. */
export interface Post {
  readonly id: number;
  readonly body: string;
  readonly hasReplies?: boolean;
}

interface RemotePost {
  readonly id: number;
  readonly body?: string | null;
  readonly user?: { readonly login: string; readonly type?: string } | null;
  readonly in_reply_to_id?: number;
}

interface RemoteCommits {
  readonly head?: { readonly sha?: string };
  readonly base?: { readonly sha?: string };
}

/** One pull request, in the terms of GitHub's REST API. */
export class PullRequest {
  readonly #client: GitHubClient;
  readonly #pulls: string;
  readonly #path: string;
  #viewer?: Promise<string | undefined>;

  constructor(client: GitHubClient, { repository, number }: Connection) {
    this.#client = client;
    this.#pulls = `/repos/${repository}/pulls`;
    this.#path = `${this.#pulls}/${number}`;
  }

  async commits(): Promise<{ head: string; base: string }> {
    const pull = await this.#client.get<RemoteCommits | null>(this.#path);
    const [head, base] = [pull?.head?.sha ?? "", pull?.base?.sha ?? ""];
    if ([head, base].every((sha) => /^[\da-f]{40,64}$/.test(sha))) return { head, base };
    throw new UserError(`GitHub's answer for ${this.#path} names no commits`);
  }

  /** By path. A huge file has no patch and so no hunks, and GitHub lists no more than 3,000 files. */
  async hunks(): Promise<Map<string, LineRange[]>> {
    const files = await this.#client.list<{ filename: string; patch?: string | null }>(`${this.#path}/files`);
    return new Map(files.map(({ filename, patch }) => [filename, hunksOf(patch ?? "")]));
  }

  /** The threads that this account started. */
  async ownComments(): Promise<Post[]> {
    const all = await this.#client.list<RemotePost>(`${this.#path}/comments`);
    const answered = new Set(all.map((comment) => comment.in_reply_to_id));
    const own = await this.#own(all.filter((comment) => !comment.in_reply_to_id));
    return own.map((post) => ({ ...post, hasReplies: answered.has(post.id) }));
  }

  async ownReviews(): Promise<Post[]> {
    return this.#own(await this.#client.list<RemotePost>(`${this.#path}/reviews`));
  }

  post({ body, comments }: Review, commit: string): Promise<void> {
    return this.#client.write("POST", `${this.#path}/reviews`, {
      commit_id: commit,
      event: "COMMENT",
      body,
      comments: comments.map(({ path, body, first, last }) => ({
        path,
        body,
        ...(first < last && { start_line: first, start_side: "RIGHT" }),
        line: last,
        side: "RIGHT",
      })),
    });
  }

  deleteComment({ id }: Post): Promise<void> {
    return this.#client.write("DELETE", `${this.#pulls}/comments/${id}`);
  }

  rewriteReview({ id, body }: Post): Promise<void> {
    return this.#client.write("PUT", `${this.#path}/reviews/${id}`, { body });
  }

  /** Anyone can paste a marker, so the author counts too. An app's token may not ask who it is, but it posts as a bot. */
  async #own(posts: readonly RemotePost[]): Promise<Post[]> {
    const own: Post[] = [];
    for (const { id, body, user } of posts) {
      if (!body?.includes("<!-- mcp-codemod ") || user === null) continue;
      const isBot = user?.type === "Bot" || user?.login.endsWith("[bot]");
      if (isBot || user?.login === (await (this.#viewer ??= this.#askViewer()))) own.push({ id, body });
    }
    return own;
  }

  async #askViewer(): Promise<string | undefined> {
    try {
      return (await this.#client.get<{ login: string }>("/user")).login;
    } catch (error) {
      if (error instanceof Refusal) return undefined;
      throw error;
    }
  }
}
