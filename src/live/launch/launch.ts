import type { Language, Server } from "../../model/server.ts";
import type { Launch, Target } from "../target.ts";
import { nodeCommand } from "./node.ts";
import { pythonCommand } from "./python.ts";

/** Says how to run a server's source as it is on disk, from its package's folder. */
export type Launcher = (server: Server) => Pick<Launch, "command" | "args">;

const launchers: Record<Language, Launcher> = { typescript: nodeCommand, python: pythonCommand };

/** How to start a scanned server. It is the source that runs, so there is no build to go stale. */
export function targetOf(server: Server, env: Launch["env"]): Target {
  const { name, packageDir, transports } = server;
  const stdio = transports.filter(({ kind }) => kind === "stdio").length;
  const listens = transports.length > 0 && stdio === 0;
  const mayListen = transports.length === 0 || stdio < transports.length;
  return {
    name,
    listens,
    mayListen,
    inferred: true,
    launch: { ...launchers[server.language](server), cwd: packageDir, env },
  };
}
