import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import MarkdownIt from "markdown-it";
import { renderCsv } from "../../src/audit/csv.ts";
import { renderMarkdown } from "../../src/audit/markdown.ts";
import { renderText } from "../../src/audit/text.ts";
import { audit, folderOf, packageFiles, run } from "./support.js";

const MARKUP = `"'></script><img src=x onerror="document.title='run'">`;
const NAME = `=1+1,|[a](b)\x1B[31m\n::error::${MARKUP}`;
const folder = folderOf(
  { ...packageFiles("odd", NAME, `console.log(${JSON.stringify(MARKUP)});`), "broken/package.json": "{" },
  "fleet",
);
const { report } = await audit(folder, "orders", "carts", "catalog", "platform", "odd", "broken");

test("the terminal table has a row for each server, the most urgent first, and no control characters", () => {
  const text = renderText(report, false);
  const lines = text.split("\n");
  assert.match(lines[1], /^orders +sdk 1\.32\.3 +stdio +2025-11-25 +3 +2E +3E +1E 1W +2\/7 +- +orders$/);
  assert.match(text, /^broken +no server was found, and broken\/package\.json/m);
  assert.match(text, /^Broken now: 3\. Breaking on SDK 2: 2\. Breaking on 2026-07-28: 3\.$/m);
  assert.doesNotMatch(text, /[^\P{Cc}\n]|^::/mu);
});

test("servers that share a package are told apart by where they are built", () => {
  const [first] = report.servers.filter(({ name }) => name === "carts");
  const servers = [first, { ...first, file: "carts/admin.ts", line: 3 }];
  assert.match(renderText({ ...report, servers }, false), /carts\/src\/server\.ts:\d+\n.* carts\/admin\.ts:3\n/);
});

test("CSV has a line for each server, and no cell is a formula", () => {
  const [head, ...lines] = renderCsv(report).trimEnd().split("\n");
  assert.match(head, /^name,path,built at,status,/);
  assert.equal(lines.length, report.servers.length);
  assert.match(
    lines.find((line) => line.includes(",odd,")),
    /^"'=1\+1,/,
  );
});

test("names stay text in Markdown", () => {
  const html = new MarkdownIt({ html: true, linkify: true }).render(renderMarkdown(report));
  assert.doesNotMatch(html, /<(?:img|a|\/script)\b/);
  const rows = html.split("</table>")[0].split("<tr>").slice(2);
  assert.deepEqual(
    rows.map((row) => row.match(/<td>/g).length),
    Array(report.servers.length).fill(11),
  );
});

test("Markdown stays within the size of a job summary", () => {
  const markdown = renderMarkdown({ ...report, servers: Array(200).fill(report.servers).flat() });
  assert.ok(Buffer.byteLength(markdown) < 2 ** 20);
  assert.match(markdown, /do not fit here/);
});

const { CHROMIUM } = process.env;
describe("the page", { skip: !CHROMIUM && "set CHROMIUM to the browser's path to test the page" }, async () => {
  writeFileSync(join(folder, "report.json"), JSON.stringify(report));
  await run(folder, "audit", "report.json", "--format", "html", "--output", "report.html");
  const { chromium } = await import("playwright-core");
  const browser = await chromium.launch({ executablePath: CHROMIUM });
  after(() => browser.close());

  async function open(options) {
    const page = await browser.newPage(options);
    const [requests, complaints] = [[], []];
    page.on("request", (request) => requests.push(request.url()));
    page.on("console", (message) => complaints.push(message.text())).on("pageerror", (error) => complaints.push(error));
    await page.goto(pathToFileURL(join(folder, "report.html")).href);
    const names = () => page.locator(".row:visible .open b").allTextContents();
    return { page, requests, complaints, names };
  }

  test("it shows the totals and the chart, and loads nothing", async () => {
    const { page, requests, complaints } = await open();
    assert.deepEqual(await page.locator(".figure b").allTextContents(), ["3", "2", "3", "6"]);
    const width = async (rule) => (await page.locator(`.rule:has-text("${rule}") rect`).boundingBox()).width;
    assert.equal(Math.round((await width("legacy-transport")) / (await width("client-info"))), 5);
    assert.deepEqual([requests.length, complaints], [1, []]);
  });

  test("the table sorts both ways", async () => {
    const { page, names } = await open();
    const head = page.getByRole("columnheader", { name: "SDK 2" });
    await head.click();
    assert.deepEqual((await names()).slice(0, 2), ["orders", "carts"]);
    await head.click();
    assert.deepEqual((await names()).slice(-2), ["carts", "orders"]);
    assert.equal(await head.getAttribute("aria-sort"), "ascending");
    await page.getByRole("columnheader", { name: "Server" }).click();
    assert.deepEqual((await names()).slice(1), ["broken", "carts", "catalog", "files", "orders", "status"]);
  });

  test("it filters by text, by a total and by a bar of the chart", async () => {
    const { page, names } = await open();
    await page.getByRole("searchbox").fill("Add_Item");
    assert.deepEqual(await names(), ["carts"]);
    await page.getByRole("button", { name: /^Break on SDK 2/ }).click();
    assert.deepEqual(await names(), ["orders", "carts"]);
    await page.locator('.rule:has-text("client-request")').click();
    assert.deepEqual(await names(), ["orders", "files"]);
    await page.locator(".row:visible").first().click();
    assert.equal(await page.locator(".finding:visible").count(), 1);
    await page.getByRole("searchbox").fill("no such thing");
    assert.ok(await page.getByText("No server matches.").isVisible());
  });

  test("a row opens from the keyboard, to each finding's code and patch", async () => {
    const { page } = await open();
    await page.locator(".open").first().press("Enter");
    const finding = page.locator(".finding:visible").first();
    assert.match(await finding.locator(".marked").textContent(), /console\.log\("looking up"/);
    assert.match(await finding.locator(".added").textContent(), /^\+ +console\.error\("looking up"/);
  });

  test("names and source stay text", async () => {
    const { page, names } = await open();
    assert.ok((await names()).includes(NAME.replace("\x1B", "\uFFFD")));
    assert.ok((await page.locator(".marked").allTextContents()).some((line) => line.includes(JSON.stringify(MARKUP))));
    assert.deepEqual(
      [await page.title(), await page.locator("img").count(), await page.locator("script").count()],
      ["MCP server audit", 0, 1],
    );
  });

  test("nothing sticks out on a phone, and it follows a dark theme", async () => {
    const { page } = await open({ viewport: { width: 360, height: 700 }, colorScheme: "dark" });
    for (const row of await page.locator(".row").all()) await row.click();
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360);
    assert.equal(await page.evaluate("getComputedStyle(document.body).backgroundColor"), "rgb(14, 17, 22)");
  });
});
