import type { Language, Server } from "../../model/server.ts";
import type { Launch, Target } from "../target.ts";
import { nodeCommand } from "./node.ts";
import { pythonCommand } from "./python.ts";

/** Says how to run a server's source as it is on disk, from its package's folder. */
export type Launcher = (server: Server) => Pick<Launch, "command" | "args">;

const launchers: Record<Language, Launcher> = { typescript: nodeCommand, python: pythonCommand };

/** A string such as "/v1/mcp". No other route is tried, since a POST to it might do anything. */
const ENDPOINT = /(?<=["'`])(?:\/[\w.-]+)*\/(?:mcp|sse)\/?(?=["'`])/g;
const MOST_PATHS = 8;

/** How to start a scanned server. It is the source that runs, so there is no build to go stale. */
export function targetOf(server: Server, env: Launch["env"]): Target {
  const { name, packageDir, transports } = server;
  return {
    name,
    listens: transports.length > 0 && transports.every(({ kind }) => kind !== "stdio"),
    ...httpSigns([server]),
    inferred: true,
    launch: { ...launchers[server.language](server), cwd: packageDir, env },
  };
}

/** What the source says of whether and where some servers serve HTTP. */
export function httpSigns(servers: readonly Server[]): Pick<Target, "mayListen" | "paths"> {
  const listening = servers.filter(
    ({ transports }) => transports.length === 0 || transports.some(({ kind }) => kind !== "stdio"),
  );
  const paths = listening.flatMap(({ modules }) => modules.flatMap(({ text }) => text.match(ENDPOINT) ?? []));
  // The older transport comes last.
  const ordered = [...new Set(paths)].sort((a, b) => Number(a.includes("/sse")) - Number(b.includes("/sse")));
  return { mayListen: listening.length > 0, paths: ordered.slice(0, MOST_PATHS) };
}
