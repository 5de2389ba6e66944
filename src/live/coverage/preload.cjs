// Loaded into a Node server through NODE_OPTIONS. At each reply it notes which blocks of the server's own code have run
// since the last one. Every transport turns a reply into JSON, so that is where it is seen.
"use strict";
const { appendFileSync } = require("fs");
const { findSourceMap } = require("module");

const LOG = process.env.MCP_CODEMOD_LOG;
const { stringify } = JSON;
const described = new Set();

function scriptOf({ url, functions }) {
  // Code that a loader compiled is known only in this process.
  const map = described.has(url) ? undefined : findSourceMap(url);
  described.add(url);
  return { url, blocks: functions.flatMap(({ ranges }) => ranges), map: map?.payload, lineLengths: map?.lineLengths };
}

function noteReply(inspector, replyTo) {
  inspector.post("Profiler.takePreciseCoverage", (_error, taken) => {
    try {
      const own = taken.result.filter(({ url }) => url.startsWith("file:") && !url.includes("/node_modules/"));
      appendFileSync(LOG, `${stringify({ replyTo, scripts: own.map(scriptOf) })}\n`);
    } catch {
      // The server must run the same whether or not it can be watched.
    }
  });
}

if (process.features.inspector && require("worker_threads").isMainThread) {
  const inspector = new (require("inspector").Session)();
  inspector.connect();
  inspector.post("Profiler.enable");
  inspector.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  JSON.stringify = (message, ...rest) => {
    if (message?.jsonrpc === "2.0" && message.method === undefined) noteReply(inspector, message.id);
    return stringify(message, ...rest);
  };
}
