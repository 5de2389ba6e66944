import { atLeast } from "../src/model/version.ts";
import type { Rule } from "./rule.ts";
import { noteAt } from "./shared/calls.ts";
import { placed, whenOnSdk2 } from "./shared/migration.ts";
import { schemasOf } from "./shared/schema-verdict.ts";

export const zodVersion: Rule = {
  id: "zod-version",
  severity: "error",
  summary: "Tool schemas are built with a zod older than 4.2, which SDK 2 cannot publish.",
  *audit(server) {
    const when = whenOnSdk2(server);
    const version = server.versionOf("zod");
    const tooOld = !atLeast(version, "4.2.0");
    const uses = schemasOf(server).filter(({ tool, schema: { zodMajor, converter } }) => {
      // On SDK 2, zod 3 is a fault of `unrepresentable-schema`.
      const unfit = zodMajor === 3 ? when === "sdk-2" : zodMajor === 4 && tooOld;
      return unfit && tool.level === "high" && !converter;
    });
    const [first] = uses;
    if (!when || !first) return;
    const isThree = uses.some(({ schema }) => schema.zodMajor === 3);
    // The renamer wraps plain objects of fields in `z.object`.
    const fails = isThree || (when === "now" && uses.some(({ schema }) => schema.form === "zod-shape"));
    yield {
      ...placed({ at: (tooOld && server.declarationOf("zod")?.at) || first.schema.at }),
      ...(!fails && { severity: "warning" }),
      when,
      resolvedBy: "person",
      tools: [...new Set(uses.flatMap(({ tool }) => tool.name ?? []))],
      message: `Tool schemas are built with ${tooOld ? `zod ${version}` : "`zod/v3`"}, and SDK 2 needs zod 4.2 or later`,
      effect: fails
        ? "The server throws as it registers a tool, or starts and then fails `tools/list`."
        : "The tools are listed without the descriptions of their fields.",
      help: "Depend on zod 4.2 or later, and import it as `zod`. SDK 1 reads it from 1.23.0, so this can be done first.",
      related: noteAt(first.schema.at, "One of the schemas"),
    };
  },
};
