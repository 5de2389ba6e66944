import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { applyEdits } from "../../src/fix/edits.ts";
import { compareFingerprints } from "../../src/report/fingerprint.ts";
import { codeBlock, inlineCode, markdownMessage, markdownText } from "../../src/report/markdown-text.ts";
import { printable } from "../../src/report/printable.ts";
import { GitLines } from "../../src/review/suggestion.ts";

const check = (...args) => fc.assert(fc.property(...args), { seed: 5, numRuns: 1000 });
const textOf = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((list) => list.join(""));
const markup = textOf(..."`*_~[]()<>&|#@:!\\-+=.1 a\n\r".split(""), "```", "<b>", "&amp;", "    ", "@a", "##[");
const markdown = new MarkdownIt({ html: true });
const visible = (tokens) => tokens.map(({ content }) => content.replaceAll("\u200B", "")).join("");

function inlineTokens(source) {
  const blocks = markdown.parse(source, {});
  assert.deepEqual(
    blocks.map(({ type }) => type),
    ["paragraph_open", "inline", "paragraph_close"],
  );
  return blocks[1].children;
}

test("escaped text renders as that text and nothing else", () => {
  check(
    markup.filter((text) => text.trim() !== ""),
    (text) => {
      const tokens = inlineTokens(markdownText(text));
      assert.deepEqual(
        tokens.map(({ type }) => type),
        ["text"],
      );
      assert.equal(visible(tokens), printable(text).trim());
      assert.doesNotMatch(tokens[0].content, /@\w|#\d/);
    },
  );
});

test("a message renders as text and code only", () => {
  assert.equal(markdownMessage("Call `a_b()` (`@c`), *not* d."), "Call `a_b()` (`@c`), \\*not\\* d.");
  check(
    markup.filter((text) => text.trim() !== ""),
    (text) => {
      for (const { type, content } of inlineTokens(markdownMessage(text))) {
        assert.ok(type === "code_inline" || (type === "text" && !/@\w/.test(content)));
      }
    },
  );
});

test("code cannot close its span or its fence", () => {
  check(
    markup.filter((text) => text.trim() !== ""),
    (text) => {
      const tokens = inlineTokens(`see ${inlineCode(text)}`).slice(1);
      assert.deepEqual([tokens.map(({ type }) => type), visible(tokens)], [["code_inline"], printable(text)]);
      const lines = text.split(/[\r\n]/);
      const blocks = markdown.parse(codeBlock(lines, "text"), {});
      assert.deepEqual(
        blocks.map(({ content }) => content),
        [`${lines.join("\n")}\n`],
      );
    },
  );
});

test("a suggestion, when there is one, gives the same text as its edits", () => {
  const code = textOf("a", "b", " ", "\n");
  let suggested = 0;
  check(code, code, fc.nat(), fc.nat(), (text, inserted, one, other) => {
    const [start, end] = [one, other].map((offset) => offset % (text.length + 1)).sort((a, b) => a - b);
    const edits = [{ file: "a.ts", start, end, text: inserted }];
    const suggestion = new GitLines({ read: () => ({ text }) }).suggestionFor("a.ts", edits);
    if (!suggestion) return;
    suggested++;
    const { first, last, lines } = suggestion;
    assert.equal(
      text
        .split("\n")
        .toSpliced(first - 1, last - first + 1, ...lines)
        .join("\n"),
      applyEdits(text, edits),
    );
  });
  assert.ok(suggested > 500);
});

test("findings are paired one to one, whatever their order", () => {
  const word = fc.constantFrom("a", "b");
  const prints = fc.array(fc.record({ rule: word, file: word, tool: word, code: word, before: word, after: word }));
  check(prints, prints, (old, extra) => {
    const { added, gone } = compareFingerprints(old, structuredClone([...extra, ...old.toReversed()]));
    const sorted = (list) => list.map((print) => JSON.stringify(print)).sort((a, b) => a.localeCompare(b));
    assert.deepEqual([sorted(added), gone], [sorted(extra), []]);
  });
});
