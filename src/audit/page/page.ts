import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { RESOLVERS, type When, WHENS } from "../../model/migration.ts";
import { packageFile } from "../../package-file.ts";
import { count } from "../../report/count.ts";
import type { AuditReport } from "../report.ts";
import { RESOLVER_NAMES, resolverList, type RuleTotal, STATUSES, type Summary, summarise } from "../summary.ts";
import { type Content, Html, markup } from "./html.ts";
import { serverTable } from "./servers.ts";

const STAGES: Readonly<Record<When, { readonly card: string; readonly chart: string }>> = {
  now: { card: "Broken now", chart: "Now" },
  "sdk-2": { card: "Break on SDK 2", chart: "On SDK 2" },
  "2026-07-28": { card: "Break on 2026-07-28", chart: "On protocol 2026-07-28" },
};
const STARTING_POINTS = 3;

/** One page that needs nothing else. Its policy lets it load nothing, and run no script but its own. */
export function renderPage(report: AuditReport): string {
  const summary = summarise(report);
  const [style, script] = [asset("page.css"), asset("page.js")];
  const policy = `default-src 'none'; style-src '${digest(style)}'; script-src '${digest(script)}'; base-uri 'none'; form-action 'none'`;
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>MCP server audit</title>
<style>${new Html(style)}</style>
</head>
<body>
<main>
${header(summary, report)}
<section class="cards" aria-label="Totals">${WHENS.map((when) => stageCard(when, summary))}${automaticCard(summary)}</section>
${startingPoints(summary)}
${summary.rules.length > 0 && chart(summary)}
${serverTable(summary)}
<footer>Made by mcp-codemod. <code>mcp-codemod explain RULE</code> prints the manual page of a rule.${
    summary.heldBack > 0 &&
    markup` <code>--strict</code> would add ${count(summary.heldBack, "finding")} of low confidence.`
  }</footer>
</main>
<script>${new Html(script)}</script>
</body>
</html>
`.markup;
}

function header({ servers, tools, onSdk1, failed }: Summary, { shard }: AuditReport): Content {
  return markup`<header>
<h1>MCP server audit${shard && ` (shard ${shard.index} of ${shard.count})`}</h1>
<p>${count(servers, "server")} with ${count(tools, "tool")}. ${onSdk1} on SDK 1, which is no fault in itself.${
    failed > 0 && markup` <button class="link" data-filter="is:failed">${failed} could not be read or started.</button>`
  }</p>
</header>`;
}

function stageCard(when: When, { stages, servers }: Summary): Content {
  const { errors, warnings } = stages[when];
  return markup`<button class="card stage-${when}" data-filter="error:${when}">
<span class="label">${STAGES[when].card}</span>
<span class="figure"><b>${errors}</b> of ${count(servers, "server")}</span>
${bar(
  [
    ["error", errors],
    ["warning", warnings],
  ],
  servers,
)}
<span class="note">${warnings > 0 && `${warnings} ${errors > 0 ? "more " : ""}with warnings only`}</span>
</button>`;
}

function automaticCard({ by, findings }: Summary): Content {
  return markup`<div class="card">
<span class="label">Resolved by a tool</span>
<span class="figure"><b>${findings - by.person}</b> of ${count(findings, "finding")}</span>
${bar(
  RESOLVERS.map((resolver) => [resolver, by[resolver]]),
  findings,
)}
<span class="note">${by.fix} by --fix, ${by.renamer} by the renamer</span>
</div>`;
}

function startingPoints({ rows, rules }: Summary): Content {
  const fixable = rows.filter(
    ({ stages: { now } }) =>
      now.errors > 0 && now.findings.every(({ severity, resolvedBy }) => severity !== "error" || resolvedBy === "fix"),
  ).length;
  const manual = rows.filter(({ status }) => status === "now").length - fixable;
  const widest = (when: When): Content[] => {
    const rule = rules.find((total) => total.when === when && total.by.person > 0);
    if (!rule) return [];
    const link = markup`<button class="link" data-filter="${ruleFilter(rule)}">${rule.rule}</button>`;
    return [
      markup`<b>${when === "sdk-2" ? "Before SDK 2" : "For 2026-07-28"}</b>, begin with ${link}: it is the most widespread, in ${count(rule.servers, "server")}.`,
    ];
  };
  const steps = [
    ...(fixable > 0
      ? [
          markup`<b>Run <code>mcp-codemod --fix</code>.</b> It resolves every present error in ${count(fixable, "server")}.`,
        ]
      : []),
    ...(manual > 0
      ? [
          markup`<b>Mend the rest of what is <button class="link" data-filter="error:now">${STATUSES.now}</button>.</b> That takes more than <code>--fix</code> in ${count(manual, "server")}.`,
        ]
      : []),
    ...widest("sdk-2"),
    ...widest("2026-07-28"),
  ].slice(0, STARTING_POINTS);
  return (
    steps.length > 0 &&
    markup`<section><h2>Where to start</h2><ol class="steps">${steps.map((step) => markup`<li><span>${step}</span></li>`)}</ol></section>`
  );
}

function chart({ rules }: Summary): Content {
  const most = Math.max(...rules.map(({ servers }) => servers));
  const ruleRow = (
    total: RuleTotal,
  ): Content => markup`<button class="rule" data-filter="${ruleFilter(total)}" title="${total.summary} Resolved by ${resolverList(total.by)}.">
<span class="name">${total.rule}</span><span class="amount"><b>${count(total.servers, "server")}</b>${total.findings > total.servers && `, ${total.findings} findings`}</span>
${bar(
  RESOLVERS.map((resolver) => [resolver, (total.servers * total.by[resolver]) / total.findings]),
  most,
)}
</button>`;
  const column = (when: When): Content => {
    const own = rules.filter((total) => total.when === when);
    return markup`<div class="panel stage-${when}"><h3>${STAGES[when].chart}</h3>${own.length > 0 ? own.map(ruleRow) : markup`<p class="note">No findings.</p>`}</div>`;
  };
  return markup`<section id="chart">
<div class="heading"><h2>Findings by rule</h2>
<p class="legend">Resolved by ${RESOLVERS.map((resolver) => markup`<span class="key ${resolver}">${RESOLVER_NAMES[resolver]}</span>`)}</p></div>
<div class="columns">${WHENS.map(column)}</div>
</section>`;
}

function ruleFilter({ when, rule }: RuleTotal): string {
  return `rule:${when}:${rule}`;
}

/** Drawn as SVG, since the policy allows no `style` attribute. */
function bar(parts: readonly (readonly [kind: string, amount: number])[], whole: number): Content {
  const share = (amount: number): string => `${((100 * amount) / whole).toFixed(2)}%`;
  let before = 0;
  const pieces = parts
    .filter(([, amount]) => amount > 0)
    .map(
      ([kind, amount]) =>
        markup`<rect class="${kind}" x="${share((before += amount) - amount)}" width="${share(amount)}" height="100%"/>`,
    );
  return markup`<svg class="bar" aria-hidden="true">${pieces}</svg>`;
}

/** A browser hashes the text with its line ends made LF. */
function asset(name: string): string {
  return readFileSync(packageFile(`src/audit/page/${name}`), "utf8").replaceAll("\r\n", "\n");
}

function digest(text: string): string {
  return `sha256-${createHash("sha256").update(text).digest("base64")}`;
}
