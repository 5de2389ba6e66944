import { existsSync, readFileSync } from "node:fs";
import { isAbsolute } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { TraceMap } from "@jridgewell/trace-mapping";

export function existingPath(location: string): string | undefined {
  const path = location.startsWith("file:") ? fileURLToPath(location) : location;
  return isAbsolute(path) && existsSync(path) ? path : undefined;
}

/** Only a map inside the file or on this disk is read. */
export function sourceMapOf(file: string): TraceMap | undefined {
  try {
    const link = [...readFileSync(file, "utf8").matchAll(/^\/\/# sourceMappingURL=(\S+)/gm)].at(-1)?.[1];
    if (!link) return undefined;
    const base = pathToFileURL(file);
    if (!link.startsWith("data:"))
      return new TraceMap(readFileSync(new URL(link, base), "utf8"), new URL(link, base).href);
    return new TraceMap(Buffer.from(link.slice(link.indexOf(",") + 1), "base64").toString(), base.href);
  } catch {
    // Without a usable map the built file's own line is still worth reporting.
    return undefined;
  }
}
