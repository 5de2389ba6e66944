import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

const INITIALIZE = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1.0.0" } };
/** Only a server that hangs comes near it. */
const LIFETIME = 120_000;

/**
 * Starts a stdio server, lists its tools, makes the calls (`{ tool, arguments }`) and stops it, all in raw JSON-RPC.
 * Frames come back as they were sent, or undefined where the server ended first. `stray` holds the rest of stdout.
 */
export async function converse(command, cwd, calls = []) {
  const { child, closed, stderr } = start(command, cwd);
  const stray = [];
  const waiting = new Map();
  createInterface({ input: child.stdout }).on("line", (line) => {
    // A write with no newline ends up in front of the next frame.
    const start = line.search(/\{"(result|jsonrpc|method)":.*"(jsonrpc|id|method)":/);
    if (start !== 0) stray.push(start < 0 ? line : line.slice(0, start));
    const frame = start < 0 ? undefined : JSON.parse(line.slice(start));
    waiting.get(frame?.id)?.(frame);
  });
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const request = (method, params) => {
    const id = waiting.size + 1;
    const reply = new Promise((resolve) => waiting.set(id, resolve));
    send({ id, method, params });
    return Promise.race([reply, closed]);
  };

  const initialize = await request("initialize", INITIALIZE);
  send({ method: "notifications/initialized" });
  const list = await request("tools/list", {});
  const replies = [];
  for (const call of calls) replies.push(await request("tools/call", paramsOf(call)));
  child.stdin.end();
  await closed;
  return { initialize, list, replies, stray, stderr: stderr() };
}

/** Starts an HTTP server that prints its loopback URL on stderr, gives `use` that URL, and stops it. */
export async function withHttpServer(command, cwd, use) {
  const { child, closed, stderr } = start(command, cwd);
  try {
    await Promise.race([once(child.stderr, "data"), closed]);
    const url = /http:\/\/127\.0\.0\.1:\d+\S*/.exec(stderr())?.[0];
    if (!url) throw new Error(`The server printed no URL: ${stderr()}`);
    return await use(url);
  } finally {
    child.kill();
    await closed;
  }
}

export function paramsOf({ tool, arguments: given = {} }) {
  return { name: tool, arguments: given };
}

function start([program, ...words], cwd) {
  const child = spawn(program, words, { cwd, timeout: LIFETIME });
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text) => (stderr += text));
  // A server that exits as it starts closes the pipe, which the missing replies already show.
  child.stdin.on("error", () => {});
  return { child, closed: once(child, "close").then(() => undefined), stderr: () => stderr };
}
