import type { When } from "../../src/model/migration.ts";
import type { Server, Use } from "../../src/model/server.ts";
import type { Span } from "../../src/model/span.ts";
import { atLeast } from "../../src/model/version.ts";
import type { Fault } from "../rule.ts";

export const SDK_1 = "@modelcontextprotocol/sdk";
export const SDK_2 = "@modelcontextprotocol/server";
export const PYTHON_SDK = "mcp";

/** The major version of the official SDK that a server is built on, in either language. */
export function sdkMajor({ sdk }: Pick<Server, "sdk">): 1 | 2 | undefined {
  if (sdk?.name === PYTHON_SDK) return atLeast(sdk.version, "2") ? 2 : 1;
  return sdk?.name === SDK_1 ? 1 : sdk?.name === SDK_2 ? 2 : undefined;
}

/** When a change that came with the TypeScript SDK 2 strikes a server, if ever. */
export function whenOnSdk2({ sdk }: Server): When | undefined {
  return sdk?.name === SDK_1 ? "sdk-2" : sdk?.name === SDK_2 ? "now" : undefined;
}

export function servesOnlyStdio({ transports }: Server): boolean {
  return transports.length > 0 && transports.every(({ kind }) => kind === "stdio");
}

export function usesOf(server: Server, path: RegExp): Use[] {
  return server.uses.filter((use) => !use.asKey && path.test(use.path));
}

export function memberOf({ path }: Use): string {
  return path.slice(path.lastIndexOf(".") + 1);
}

/** The parts of a fault that its place settles. */
export function placed({
  at,
  tool,
}: {
  at: Span;
  tool?: string;
}): Pick<Fault, "confidence" | "at" | "tools" | "related"> {
  return { confidence: "high", at, tools: tool === undefined ? [] : [tool], related: [] };
}

/** Where the files that a server loads match a global pattern, outside comment lines. */
export function mentions({ modules }: Server, pattern: RegExp): Span[] {
  return modules.flatMap(({ file, text }) =>
    [...text.matchAll(pattern)]
      .filter(({ index }) => !/^\s*(?:\/\/|\/?\*|#)/.test(text.slice(text.lastIndexOf("\n", index) + 1, index)))
      .map(({ index, 0: found }) => ({ file, start: index, end: index + found.length })),
  );
}

/** The statements by which Python code imports a module that SDK 2 no longer has. */
export function fastMcpImports(server: Server): Span[] {
  const statement = /\b(?:from|import) +mcp\.server\.fastmcp\b|\bfrom +mcp\.server +import\b.*\bFastMCP\b/g;
  return server.sdk?.name === PYTHON_SDK ? mentions(server, statement) : [];
}
