// What the guard adds to a call by the official client, with the two routes taken in turns.
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { codemod, median, repository } from "../support/measure.js";

const CALLS = 2000;

async function connect([command, ...args]) {
  const client = new Client({ name: "bench", version: "1.0.0" });
  await client.connect(new StdioClientTransport({ command, args }));
  await client.listTools();
  return client;
}

export default async function benchmark() {
  const server = [process.execPath, join(repository, "fixtures/live/serve.js"), "1.32", "stdio", "healthy"];
  const clients = [await connect(server), await connect(codemod("guard", "--", ...server))];
  const rows = [];
  for (const [size, length] of [
    ["100 bytes", 100],
    ["10 kB", 10_000],
  ]) {
    const request = { name: "echo", arguments: { message: "x".repeat(length) } };
    const times = clients.map(() => []);
    for (let turn = 0; turn < CALLS; turn++) {
      for (const [index, client] of clients.entries()) {
        const start = performance.now();
        await client.callTool(request);
        times[index].push(performance.now() - start);
      }
    }
    const [direct, guarded] = times.map(median);
    const work = `Time that the guard adds to the median call, ${size} each way`;
    rows.push({ work, value: guarded - direct, unit: "ms", against: "the allowance", base: 1, target: 1 });
  }
  await Promise.all(clients.map((client) => client.close()));
  return rows;
}
