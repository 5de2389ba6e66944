import { type LiveFlags, readSettings, type Settings } from "../live/settings/settings.ts";
import { Sources } from "../project/sources.ts";
import { exitCodeOf } from "../report/exit-code.ts";
import { loadRenderer } from "../report/formats.ts";
import type { Report } from "../report/report.ts";
import type { ExitCode, Values } from "./command.ts";
import type { sourcelessOptions } from "./live-options.ts";
import { usesColour, warnOfUnchecked, writeResult } from "./output.ts";

/** Runs a check that reads no source, and prints its report. */
export async function runSourceless(
  values: LiveFlags & Values<typeof sourcelessOptions>,
  command: readonly string[],
  check: (settings: Settings) => Promise<Report>,
): Promise<ExitCode> {
  const render = await loadRenderer(values.format);
  const report = await check(readSettings(values, command));
  const context = { cwd: process.cwd(), sources: new Sources(), colour: usesColour(values.output) };
  await writeResult(await render(report, context), values.output);
  warnOfUnchecked(report, values);
  return exitCodeOf(report);
}
