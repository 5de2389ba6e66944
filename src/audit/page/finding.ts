import { count } from "../../report/count.ts";
import type { AuditedFinding } from "../report.ts";
import { placeOf, RESOLVER_NAMES, STAGE_NAMES } from "../summary.ts";
import { type Content, definitions, markup, prose } from "./html.ts";

const MOST_TOOLS = 8;
const DIFF_LINES: Readonly<Record<string, string>> = { "+": "added", "-": "removed", "@": "hunk" };

export function findingCard(finding: AuditedFinding): Content {
  const { when, rule, severity, confidence, resolvedBy, message, effect, effectOnSdk2, help, related, patch } = finding;
  const tools = finding.tools ?? (finding.tool === undefined ? [] : [finding.tool]);
  const more = tools.length > MOST_TOOLS ? ` and ${tools.length - MOST_TOOLS} more` : "";
  const trail = related.map((note) => markup`<div><code>${placeOf(note)}</code> ${prose(note.message)}</div>`);
  return markup`<article class="finding stage-${when}" data-tags="rule:${when}:${rule}">
<div class="meta"><span class="status">${STAGE_NAMES[when]}</span><span class="pill ${severity}">${severity}</span><code>${rule}</code>${
    confidence === "low" && markup`<span class="tag">low confidence</span>`
  }<span class="key ${resolvedBy}">resolved by ${RESOLVER_NAMES[resolvedBy]}</span></div>
<h4>${prose(message)}</h4>
<div class="panes">${code(finding)}${patch !== undefined && diff(patch, finding)}</div>
${definitions([
  [tools.length > 1 ? "Tools" : "Tool", tools.slice(0, MOST_TOOLS).join(", ") + more],
  ["Effect", effect && prose(effect)],
  ["On SDK 2", effectOnSdk2 && prose(effectOnSdk2)],
  ["What to do", prose(help)],
  ["Not fixed", finding.notFixed],
  ["Trail", trail.length > 0 && markup`<details><summary>${count(trail.length, "place")}</summary>${trail}</details>`],
])}
</article>`;
}

function code(finding: AuditedFinding): Content {
  const { code: excerpt, line = 0, endLine = line } = finding;
  if (!excerpt) return undefined;
  const lines = excerpt.lines.map((text, index) => {
    const number = excerpt.line + index;
    return markup`<span class="${number >= line && number <= endLine && "marked"}" data-line="${number}">${text}\n</span>`;
  });
  return markup`<figure><figcaption>${placeOf(finding)}</figcaption><pre class="code"><code>${lines}</code></pre></figure>`;
}

function diff(patch: string, { fix }: AuditedFinding): Content {
  const lines = patch
    .replace(/\n$/, "")
    .split(/\r?\n/)
    .map((text) => {
      const kind = /^(?:--- "?a|\+\+\+ "?b)\//.test(text) ? "hunk" : DIFF_LINES[text.charAt(0)];
      return markup`<span class="${kind}">${text.replace(/\r$/, "")}\n</span>`;
    });
  const flags = fix?.safe ? "--fix" : "--fix --unsafe";
  return markup`<figure><figcaption>${flags}: ${prose(fix?.description ?? "")}</figcaption><pre class="patch"><code>${lines}</code></pre></figure>`;
}
