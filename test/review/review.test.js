import assert from "node:assert/strict";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchDir } from "../cli/support.js";
import { GitHubStandIn, unprocessable } from "./github-stand-in.js";
import { filler, manifest, server, TestRepository } from "./repository.js";

const OLD = 'console.log("old");';
const NEW = 'console.log("new");';
const PERSON = { login: "octocat", type: "User" };
const BANNER = { "src/banner.ts": `export function banner() {\n  console.log("banner");\n}\n` };
const withBanner = (body) => server(["banner();", ...body], ['import { banner } from "./banner.js";']);

async function pullRequest(t, change, base = { "src/index.ts": server([OLD]) }) {
  const repository = TestRepository.withChange(t, base, change);
  const github = await GitHubStandIn.start(t, repository);
  const review = (args = [], env = {}) =>
    repository.run(["review", "--pr", "7", ...args], { env: { ...github.env, ...env } });
  return { repository, github, review };
}

const suggestionIn = ({ body }) => /^(`{3,})suggestion\n([^]*)\n\1$/m.exec(body)?.[2];

/** What GitHub's "Commit suggestions" does: each one replaces exactly the lines that its comment is on. */
function withSuggestions(text, comments) {
  const end = text.includes("\r\n") ? "\r\n" : "\n";
  const lines = text.split(end);
  for (const comment of comments.toSorted((a, b) => b.line - a.line)) {
    const first = comment.start_line ?? comment.line;
    lines.splice(first - 1, comment.line - first + 1, ...suggestionIn(comment).split("\n"));
  }
  return lines.join(end);
}

test("posts one review: a suggestion in the diff, and a summary line for what lies outside it", async (t) => {
  const { github, review } = await pullRequest(
    t,
    { "src/index.ts": withBanner([OLD, NEW]) },
    { "src/index.ts": server([OLD]), ...BANNER },
  );
  const { code, stdout } = await review();
  assert.equal(github.writes.length, 1);
  const placed = github.comments.map((comment) => [comment.path, comment.line, suggestionIn(comment)]);
  assert.deepEqual(placed, [["src/index.ts", 8, 'console.error("new");']]);
  assert.match(github.reviews[0].body, /2 new errors/);
  assert.match(github.reviews[0].body, /^- `src\/banner\.ts:2` \*\*stdout-write\*\*/m);
  assert.match(stdout, /src\/banner\.ts/);
  assert.equal(code, 1);

  assert.equal((await review()).code, 1);
  assert.equal(github.writes.length, 1, "a second run posts nothing");
});

test("a pull request that breaks nothing gets no review", async (t) => {
  const { github, review } = await pullRequest(t, { "src/index.ts": server([...filler("a"), OLD]) });
  assert.equal((await review()).code, 0);
  assert.deepEqual(github.writes, []);
});

for (const [name, save] of Object.entries({
  LF: (text) => text,
  "a BOM, CRLF and tabs": (text) => `\uFEFF${text.replaceAll("\n", "\r\n").replaceAll("  ", "\t")}`,
})) {
  test(`applying the suggestions gives the same bytes as --fix, with ${name}`, async (t) => {
    const source = server([
      'console.log("é😀 ```"); console.log("same line");',
      ...filler("a"),
      'server.registerTool("find", {}, async () => {',
      "  if (Math.random() > 0.5) {",
      '    return { content: [{ type: "text", text: { found: true } }] };',
      "  }",
      "});",
      ...filler("b"),
      'process.stdout.write("last\\n");',
    ]);
    const { repository, github, review } = await pullRequest(
      t,
      { "src/my server.ts": save(source) },
      { "src/my server.ts": save(server([...filler("a"), ...filler("b")])) },
    );
    await review();
    assert.match(github.reviews[0].body, /5 new errors/);
    const suggested = withSuggestions(save(source), github.comments);
    assert.equal((await repository.run(["--fix"])).code, 0);
    assert.notEqual(suggested, save(source));
    assert.equal(suggested, repository.read("src/my server.ts"));
  });
}

test("a fix in a helper is suggested in the helper's file", async (t) => {
  const helper = `export function reply(value) {
  return { content: [{ type: "text", text: value }], _meta: { size: value.length } };
}
`;
  const tool = 'server.registerTool("list", {}, async () => reply([1, 2]));';
  const { repository, github, review } = await pullRequest(t, {
    "src/reply.js": helper,
    "src/index.ts": server([OLD, tool], ['import { reply } from "./reply.js";']),
  });
  await review();
  assert.deepEqual(
    github.comments.map(({ path }) => path),
    ["src/reply.js"],
  );
  assert.match(github.comments[0].body, /`src\/index\.ts:7`/);
  await repository.run(["--fix"]);
  assert.equal(withSuggestions(helper, github.comments), repository.read("src/reply.js"));
});

test("a fix that reaches beyond the hunk is explained, not suggested", async (t) => {
  const tool = (opening) => [
    'server.registerTool("find", {}, async () => {',
    ...opening,
    ...Array.from({ length: 10 }, (_, index) => `    await Promise.resolve(${index});`),
    '    return { content: [{ type: "text", text: "found" }] };',
    "  }",
    "});",
  ];
  const { github, review } = await pullRequest(
    t,
    { "src/index.ts": server(tool(["  if (Math.random() > 0.5) {"])) },
    { "src/index.ts": server(tool(["  {"])) },
  );
  await review();
  assert.deepEqual(
    github.comments.map((comment) => [comment.line, suggestionIn(comment)]),
    [[6, undefined]],
  );
  assert.match(github.comments[0].body, /mcp-codemod --fix/);
});

test("lines are the head's when Actions checks out a merge commit", async (t) => {
  const { repository, github } = await pullRequest(t, { "src/index.ts": server([OLD, NEW]) });
  repository.git("switch", "--quiet", "main");
  repository.commit({ "src/index.ts": `${filler("above").join("\n")}\n${server([OLD])}` });
  repository.git("switch", "--quiet", "--detach");
  repository.git("merge", "--quiet", "--no-edit", "change");
  repository.write({ "event.json": JSON.stringify({ pull_request: { number: 7 } }) });
  await repository.run(["review"], { env: { ...github.env, GITHUB_EVENT_PATH: "event.json" }, folder: "." });
  assert.deepEqual(
    github.comments.map(({ line }) => line),
    [6],
  );
});

test("a later push gets only its own findings, and fixed ones are cleared unless someone replied", async (t) => {
  const logs = (...names) => names.map((name) => `console.log("${name}");`);
  const { repository, github, review } = await pullRequest(
    t,
    { "src/index.ts": withBanner(logs("fixed", "discussed", "kept")) },
    { "src/index.ts": server(), ...BANNER },
  );
  await review();
  const [fixed, discussed] = github.comments;
  github.addComment({ body: "Why?", user: PERSON, in_reply_to_id: discussed.id });
  github.addComment({ body: fixed.body, user: PERSON });

  repository.commit({ "src/index.ts": server([...filler("a"), ...logs("kept", "later")]) });
  await review();
  assert.deepEqual(
    github.comments.map((comment) => (comment.user === PERSON ? "person" : suggestionIn(comment))),
    ['console.error("discussed");', 'console.error("kept");', "person", "person", 'console.error("later");'],
  );
  assert.match(github.reviews[0].body, /^- Fixed: ~~`src\/banner\.ts:2`.*~~$/m);
  const times = github.writes.slice(1).map(({ time }) => time);
  assert.deepEqual(
    times.slice(1).map((time, index) => time - times[index] > 950),
    [true, true],
  );

  await review();
  assert.equal(github.writes.length, 4);
});

test("with a person's token, that person's earlier comments are recognised", async (t) => {
  const { github, review } = await pullRequest(t, { "src/index.ts": server([OLD, NEW]) });
  github.user = PERSON;
  await review();
  await review();
  assert.equal(github.writes.length, 1);
});

test("jobs that review different packages leave each other's comments alone", async (t) => {
  const packageIn = (dir) => ({ [`${dir}/package.json`]: manifest(), [`${dir}/index.ts`]: server([NEW]) });
  const { github, review } = await pullRequest(t, { ...packageIn("a"), ...packageIn("b") });
  for (const path of ["a", "b", "a"]) await review([path]);
  assert.deepEqual(
    github.comments.map(({ path }) => path),
    ["a/index.ts", "b/index.ts"],
  );
  assert.equal(github.writes.length, 2);
});

test("caps the volume, on the second run too, and reads every page", async (t) => {
  const logs = Array.from({ length: 100 }, (_, index) => `console.log(${index});`);
  const { github, review } = await pullRequest(t, { "src/index.ts": server([OLD, ...logs]) });
  github.fillers = Array.from({ length: 45 }, (_, index) => `docs/${index}.md`);
  github.maxPageSize = 20;
  await review();
  assert.equal(github.comments.length, 30);
  assert.equal(github.reviews[0].body.match(/^- /gm).length, 50);
  assert.match(github.reviews[0].body, /20 more/);
  await review();
  assert.equal(github.writes.length, 1);
});

test("a file with no patch goes to the summary", async (t) => {
  const { github, review } = await pullRequest(t, { "src/index.ts": server([OLD, NEW]) });
  github.withoutPatch.add("src/index.ts");
  await review();
  assert.deepEqual(
    github.writes.map(({ status }) => status),
    [200],
  );
  assert.match(github.reviews[0].body, /`src\/index\.ts:6`/);
});

test("after a 422 the findings are posted as a summary, once", async (t) => {
  const { github, review } = await pullRequest(t, { "src/index.ts": server([OLD, NEW]) });
  github.interrupt(/^POST/, unprocessable("Line must be part of the diff"));
  const { code, stderr } = await review();
  assert.match(stderr, /as a summary.*Line must be part of the diff/);
  assert.match(github.reviews[0].body, /`src\/index\.ts:6`/);
  assert.equal(code, 1);
  await review();
  assert.deepEqual(
    github.writes.map(({ status }) => status),
    [422, 200],
  );
});

test("a 403 with retry-after is waited out, not taken for a fork", async (t) => {
  const { github, review } = await pullRequest(t, { "src/index.ts": server([OLD, NEW]) });
  github.interrupt(/^POST/, { status: 403, headers: { "retry-after": "1" }, body: { message: "Slow down" } });
  const { stdout } = await review();
  const [refused, accepted] = github.writes;
  assert.ok(accepted.time - refused.time > 950);
  assert.equal(github.comments.length, 1);
  assert.doesNotMatch(stdout, /^::/m);
});

test("a fork's read-only token gives annotations and a job summary", async (t) => {
  const { repository, github, review } = await pullRequest(t, { "src/index.ts": server([OLD, NEW]) });
  github.readOnly = true;
  repository.write({ "summary.md": "An earlier step\n" });
  const { code, stdout } = await review([], { GITHUB_STEP_SUMMARY: "summary.md" });
  assert.match(stdout, /^::error file=src\/index\.ts,line=6,[^\n]*\n$/);
  assert.match(repository.read("summary.md"), /^An earlier step\n[^]*`stdout-write` at `src\/index\.ts:6`/);
  assert.equal(code, 1);
});

test("--dry-run prints the review, and needs no token", async (t) => {
  const { github, review } = await pullRequest(t, { "src/index.ts": server([OLD, NEW]) });
  const { code, stdout } = await review(["--dry-run"], { GITHUB_TOKEN: "" });
  assert.match(stdout, /comment on src\/index\.ts:6:[^]*```suggestion\n {2}\| console\.error\("new"\);/);
  assert.deepEqual(github.writes, []);
  assert.equal(code, 1);
});

test("ignores hold, and nothing of the pull request is run", async (t) => {
  const ran = join(scratchDir(t), "ran");
  const leaveTrace = `process.getBuiltinModule("fs").writeFileSync(${JSON.stringify(ran)}, "");`;
  const { github, review } = await pullRequest(t, {
    "package.json": manifest({ scripts: { prepare: "node trace.js", postinstall: "node trace.js" } }),
    "tsconfig.json": '{ "compilerOptions": { "plugins": [{ "name": "./trace.js" }] } }',
    "trace.js": leaveTrace,
    "src/index.ts": server([leaveTrace, OLD, NEW, "console.log(1); // mcp-codemod-ignore stdout-write: a test"]),
  });
  await review();
  assert.deepEqual(github.comments.map(suggestionIn), ['console.error("new");']);
  assert.equal(existsSync(ran), false);
});

test("a head with no server clears nothing", async (t) => {
  const { repository, github, review } = await pullRequest(t, { "src/index.ts": server([OLD, NEW]) });
  await review();
  repository.commit({ "src/index.ts": "export {};\n" });
  assert.equal((await review()).code, 2);
  assert.equal(github.comments.length, 1);
});

test("a shallow checkout is told what to set, and an overtaken run steps aside", async (t) => {
  const { repository, github } = await pullRequest(t, { "src/index.ts": server([OLD, NEW]) });
  const shallow = repository.clone(t, "--depth=1");
  const event = { pull_request: { number: 7, head: { sha: repository.git("rev-parse", "HEAD") } } };
  shallow.write({ "event.json": JSON.stringify(event) });
  const review = () => shallow.run(["review"], { env: { ...github.env, GITHUB_EVENT_PATH: "event.json" } });
  const first = await review();
  assert.match(first.stderr, /fetch-depth: 0/);
  assert.equal(first.code, 2);

  repository.commit();
  const second = await review();
  assert.match(second.stderr, /newer commit/);
  assert.deepEqual([second.code, github.writes], [0, []]);
});

test("names what is wrong with its settings, and never prints the token", async (t) => {
  const { repository, github } = await pullRequest(t, {});
  for (const { args = ["--pr", "7"], env, message } of [
    { args: [], message: /pass --pr N/ },
    { args: ["--pr", "7/../8"], message: /--pr needs/ },
    { args: ["--pr", "8"], message: /404/ },
    { args: ["--pr", "7", ".."], message: /outside the repository/ },
    { args: ["--pr", "7", "lib"], message: /no source at lib/ },
    { env: { GITHUB_TOKEN: "" }, message: /set GITHUB_TOKEN/ },
    { env: { GITHUB_TOKEN: "s3cret" }, message: /401: Bad credentials/ },
    { env: { GITHUB_TOKEN: "s3cret\nmore" }, message: /characters/ },
    { env: { GITHUB_REPOSITORY: "server" }, message: /OWNER\/NAME/ },
    { args: [], env: { GITHUB_EVENT_PATH: "absent.json" }, message: /cannot read the event/ },
  ]) {
    const { code, stderr } = await repository.run(["review", ...args], { env: { ...github.env, ...env } });
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /s3cret/);
    assert.equal(code, 2);
  }
});

test("a link in the pull request does not open files outside it", async (t) => {
  const outside = new TestRepository(scratchDir(t));
  outside.write({ "private.ts": 'export const name = "private_tool";\n' });
  const source = server(["server.registerTool(name, {}, async () => {});"], ['import { name } from "./linked.js";']);
  const { repository, github, review } = await pullRequest(t, { "src/index.ts": source });
  symlinkSync(join(outside.dir, "private.ts"), join(repository.dir, "src/linked.ts"));
  repository.commit();
  assert.match((await repository.run([])).stdout, /private_tool/, "a scan of the working tree follows it");
  const { stdout } = await review();
  assert.equal(github.comments.length, 1);
  assert.doesNotMatch(stdout + JSON.stringify(github.writes), /private_tool/);
});
