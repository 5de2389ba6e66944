import assert from "node:assert/strict";
import { test } from "node:test";
import { GitHubClient } from "../../src/review/github-client.ts";
import { GitHubStandIn, TOKEN } from "./github-stand-in.js";

const COMMENTS = "/repos/acme/server/pulls/7/comments";

async function connect(t) {
  const github = await GitHubStandIn.start(t);
  github.addComment({ body: "first" });
  return { github, client: new GitHubClient(new URL(`${github.env.GITHUB_API_URL}/`), TOKEN, () => {}) };
}

test("neither a paging link nor a redirect takes a request to another origin", async (t) => {
  const { github, client } = await connect(t);
  const other = await GitHubStandIn.start(t);
  const address = other.env.GITHUB_API_URL + COMMENTS;
  for (const reply of [
    { body: [], headers: { link: `<${address}>; rel="next"` } },
    { status: 307, headers: { location: address } },
    { status: 302, headers: { location: address.replace("http:", "") } },
  ]) {
    github.interrupt(/^GET/, reply);
    await assert.rejects(client.list(COMMENTS), /the token goes to .* only/);
  }
  assert.deepEqual(other.requests, []);
});

test("follows a renamed repository's redirect on the same origin, but not for ever", async (t) => {
  const { github, client } = await connect(t);
  const moved = { status: 301, headers: { location: `/api/v3${COMMENTS}` } };
  github.interrupt(/old-name/, moved);
  assert.equal((await client.list("/repos/acme/old-name/pulls/7/comments")).length, 1);
  assert.equal(github.requests[1].authorization, `Bearer ${TOKEN}`);
  for (let count = 0; count < 10; count++) github.interrupt(/^GET/, moved);
  await assert.rejects(client.list(COMMENTS), /redirected/);
});

test("waits for the limit to reset, and gives up at once when that is far off", async (t) => {
  const { github, client } = await connect(t);
  const exhausted = (seconds) => ({
    status: 403,
    headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": Math.floor(Date.now() / 1000) + seconds },
    body: { message: "API rate limit exceeded" },
  });
  github.interrupt(/^GET/, exhausted(1));
  assert.equal((await client.list(COMMENTS)).length, 1);
  github.interrupt(/^GET/, exhausted(3000));
  await assert.rejects(client.list(COMMENTS), /rate limit exceeded; try again in \d{4} s/);
});

test("stops after a few rate limits in a row", async (t) => {
  const { github, client } = await connect(t);
  for (let count = 0; count < 10; count++) github.interrupt(/^GET/, { status: 429, headers: { "retry-after": "0" } });
  await assert.rejects(client.list(COMMENTS), /429/);
  assert.equal(github.requests.length, 4);
});

test("repeats a read after a server error, but never a POST", async (t) => {
  const { github, client } = await connect(t);
  github.interrupt(/^GET/, { status: 502 });
  assert.equal((await client.list(COMMENTS)).length, 1);
  github.interrupt(/^POST/, { status: 502 });
  await assert.rejects(client.write("POST", "/repos/acme/server/pulls/7/reviews", {}), /502/);
  assert.equal(github.writes.length, 1);
});
