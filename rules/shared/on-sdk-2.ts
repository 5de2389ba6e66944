import type { Schema } from "../../src/model/schema.ts";
import type { Server } from "../../src/model/server.ts";
import { atLeast } from "../../src/model/version.ts";
import { PYTHON_SDK, SDK_2, sdkMajor } from "./migration.ts";

/** A server on SDK 1 as it will be after the move: renamed, and with the zod that SDK 2 demands. */
export function onSdk2(server: Server): Server | undefined {
  if (sdkMajor(server) !== 1) return undefined;
  if (server.language === "python") return { ...server, sdk: { name: PYTHON_SDK, version: "2.0.0" } };

  const upgradesZod = server.tools.some(
    ({ level, input, output }) => level === "high" && (input?.zodMajor ?? output?.zodMajor) !== undefined,
  );
  const moved = (schema: Schema | undefined): Schema | undefined =>
    schema && { ...schema, shapeOnly: false, zodMajor: upgradesZod && schema.zodMajor ? 4 : schema.zodMajor };
  return {
    ...server,
    // With no version, each is judged as its newest release.
    sdk: { name: SDK_2 },
    versionOf(dependency) {
      const version = server.versionOf(dependency);
      return dependency === "zod" && upgradesZod && !atLeast(version, "4.2.0") ? undefined : version;
    },
    tools: server.tools.map((tool) => ({ ...tool, input: moved(tool.input), output: moved(tool.output) })),
  };
}
