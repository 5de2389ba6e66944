import type { LoadedModule, Use } from "../src/model/server.ts";
import type { Rule } from "./rule.ts";
import { memberOf, mentions, placed, SDK_1, usesOf, whenOnSdk2 } from "./shared/migration.ts";

const RENAMED =
  /^server\.(?:tool|prompt|resource)$|^context\.(?:signal|requestId|_meta|authInfo|requestInfo|sendRequest|sendNotification)$/;
const REQUIRED = /\brequire\(\s*["']@modelcontextprotocol\/sdk\/[^"']*["']\s*\)/g;

export const skippedByRenamer: Rule = {
  id: "skipped-by-renamer",
  severity: "error",
  summary: "A file uses names that SDK 2 has dropped, and the official renamer skips it as it has no SDK import.",
  *audit(server) {
    const when = whenOnSdk2(server);
    if (!when) return;
    const uses = usesOf(server, RENAMED);
    const requires = server.sdk?.name === SDK_1 ? mentions(server, REQUIRED) : [];
    for (const module of server.modules) {
      if (when === "sdk-2" && importsSdk(module)) continue;
      const own = uses.filter(({ at }) => at.file === module.file).sort((a, b) => a.at.start - b.at.start);
      const required = requires.find(({ file }) => file === module.file);
      const first = required ?? own[0]?.at;
      if (!first) continue;
      const names = [...new Set(own.map((use) => `\`.${memberOf(use)}\``))].join(", ");
      const subject = required ? "This file loads SDK 1 with `require`" : `SDK 2 has no ${names}`;
      yield {
        ...placed({ at: first }),
        when,
        resolvedBy: "person",
        tools: [...new Set(own.flatMap(({ tool }) => tool ?? []))],
        message: when === "now" ? subject : `${subject}, and the renamer skips a file with no SDK import`,
        effect: effectOf(own, required !== undefined),
        help:
          "Use `registerTool`, `registerPrompt` and `registerResource`, and read the request from `ctx.mcpReq` and " +
          "`ctx.http`. The renamer converts the registrations if the file has an `import` from the SDK, even of a type.",
        related: own.map((use) => ({ at: use.at, message: `\`.${memberOf(use)}\` is used here` })),
      };
    }
  },
};

function importsSdk({ imports }: LoadedModule): boolean {
  return [...imports.values()].some(({ specifier }) => specifier.startsWith(SDK_1));
}

function effectOf(uses: readonly Use[], required: boolean): string {
  if (required) return "The renamer takes SDK 1 out of package.json, so the server cannot start.";
  return uses.some(({ path }) => path.startsWith("server."))
    ? "The server stops with a TypeError as it starts."
    : "The value is undefined, so the call fails or the feature is silently lost.";
}
