import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { piecesOf } from "../../src/live/wire/frames.ts";
import { LineSplitter, TOO_LONG } from "../../src/live/wire/lines.ts";

const runs = { seed: 20260728, numRuns: 300 };
const awkward = fc.string({ unit: fc.constantFrom("{", "}", '"', "\\", "[", "é", "😀", " ", "a", ":") });
const frame = fc
  .tuple(fc.nat(), fc.oneof(fc.jsonValue(), awkward))
  .map(([id, value]) => JSON.stringify({ jsonrpc: "2.0", id, result: { value } }));
const noise = fc.oneof(
  awkward.map((text) => Buffer.from(text)),
  fc.uint8Array().map((bytes) => Buffer.from(bytes.filter((byte) => byte !== 0x0a))),
);
const cuts = fc.array(fc.nat());

function split(bytes, at, splitter = new LineSplitter()) {
  const ends = [...at.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  return ends.flatMap((end, index) => [...splitter.push(bytes.subarray(ends[index - 1] ?? 0, end))]);
}

const kindsOf = (line) => piecesOf(Buffer.from(`${line}\n`)).map(({ kind }) => kind);

test("no byte is lost or moved, whatever the bytes and however they are cut", () => {
  const part = fc.oneof(noise, frame, fc.constant("\n")).map((data) => Buffer.from(data));
  const stream = fc.array(part).map((parts) => Buffer.concat(parts));
  fc.assert(
    fc.property(stream, cuts, (bytes, at) => {
      const splitter = new LineSplitter();
      const pieces = split(bytes, at, splitter).flatMap(piecesOf);
      const read = [...pieces.map((piece) => piece.bytes), splitter.takeRest() ?? Buffer.alloc(0)];
      assert.deepEqual(Buffer.concat(read), bytes);
    }),
    runs,
  );
});

test("every frame is found, in order, whatever is glued to its front", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(noise, frame, fc.constantFrom("\n", "\r\n"))), cuts, (lines, at) => {
      const bytes = Buffer.concat(lines.flatMap(([front, text, end]) => [front, Buffer.from(text + end)]));
      const messages = split(bytes, at).flatMap((line) => piecesOf(line).flatMap((piece) => piece.messages ?? []));
      assert.deepEqual(
        messages,
        lines.map(([, text]) => JSON.parse(text)),
      );
    }),
    runs,
  );
});

test("a line past the limit is announced once, and the lines around it survive", () => {
  fc.assert(
    fc.property(fc.array(fc.nat({ max: 40 })), cuts, (lengths, at) => {
      const lines = lengths.map((length) => `${"x".repeat(length)}\n`);
      const read = split(Buffer.from(lines.join("")), at, new LineSplitter(20));
      const expected = lines.map((line) => (line.length > 20 ? TOO_LONG : Buffer.from(line)));
      assert.deepEqual(read, expected);
    }),
    runs,
  );
});

test("logs that look like frames are stray, and broken frames are frames", () => {
  assert.deepEqual(kindsOf('{"level":30,"msg":"hi"}'), ["stray"]);
  assert.deepEqual(kindsOf('{"level":30,"jsonrpc":"2.0","id":1,"result":{}}'), ["stray"]);
  assert.deepEqual(kindsOf('got {"jsonrpc":"2.0","id":1,"method":"tools/call"}'), ["stray"]);
  assert.deepEqual(kindsOf("42"), ["stray"]);
  assert.deepEqual(kindsOf("[]"), ["stray"]);
  assert.deepEqual(kindsOf('{"jsonrpc":"2.0","id":1}'), ["frame"]);
  assert.deepEqual(kindsOf('{"id":1,"result":{}}'), ["frame"]);
  assert.deepEqual(kindsOf('\uFEFF{"jsonrpc":"2.0","id":1}{"jsonrpc":"2.0","id":2}'), ["stray", "frame", "frame"]);
});
