import type { Server, Transport } from "../../src/model/server.ts";
import { atLeast } from "../../src/model/version.ts";
import { PYTHON_SDK, SDK_1, SDK_2, sdkMajor } from "./migration.ts";

/** Each revision that opens with `initialize`, and the first version of each SDK that speaks it. */
const FIRST_SPOKEN: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  "2024-11-05": {},
  "2025-03-26": { [SDK_1]: "1.11.0", [PYTHON_SDK]: "1.9.0" },
  "2025-06-18": { [SDK_1]: "1.13.0", [PYTHON_SDK]: "1.10.0" },
  "2025-11-25": { [SDK_1]: "1.24.1", [PYTHON_SDK]: "1.23.1" },
};

/** Whether a transport takes clients on revision 2026-07-28. */
export function isModern(server: Server, { api, kind }: Transport): boolean {
  if (server.sdk?.name === SDK_2) return api === "serveStdio" || api === "createMcpHandler";
  return sdkMajor(server) === 2 && kind !== "sse";
}

/** The revisions that the source shows a server to serve, oldest first. None where only starting it can tell. */
export function revisionsOf(server: Server): string[] {
  const beneath = server.language === "python" ? PYTHON_SDK : SDK_1;
  // FastMCP leaves the handshake to the official SDK that it depends on.
  const sdk = server.sdk?.name === "fastmcp" ? { name: beneath, version: server.versionOf(beneath) } : server.sdk;
  if (!sdk || ![SDK_1, SDK_2, PYTHON_SDK].includes(sdk.name) || (sdk !== server.sdk && !sdk.version)) return [];
  const legacy = Object.entries(FIRST_SPOKEN).filter(([, first]) => atLeast(sdk.version, first[sdk.name] ?? "0"));
  const modern = server.transports.some((transport) => isModern({ ...server, sdk }, transport));
  return [...legacy.map(([revision]) => revision), ...(modern ? ["2026-07-28"] : [])];
}
