import { createRequire } from "node:module";
import { relative } from "node:path";
import { pathToFileURL } from "node:url";
import type { Server } from "../../model/server.ts";
import type { Launch } from "../target.ts";

/** TypeScript runs through this package's own tsx, so the project needs none. */
export function nodeCommand({ entry, packageDir }: Server): Pick<Launch, "command" | "args"> {
  const script = relative(packageDir, entry).replace(/^-/, "./-");
  if (/\.[cm]?js$/.test(entry)) return { command: process.execPath, args: [script] };
  const loader = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;
  return { command: process.execPath, args: ["--import", loader, script] };
}
