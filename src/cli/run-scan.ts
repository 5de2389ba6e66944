import { loadProject } from "../project/load.ts";
import { exitCodeOf } from "../report/exit-code.ts";
import { loadRenderer, type RenderContext } from "../report/formats.ts";
import { toReport } from "../report/to-report.ts";
import { scanProject } from "../scan/scan.ts";
import type { Arguments, ExitCode } from "./command.ts";
import type { scanOptions } from "./commands/scan.ts";
import { usesColour, warn, writeResult } from "./output.ts";

export async function runScan({ values, positionals, trailing }: Arguments<typeof scanOptions>): Promise<ExitCode> {
  const cwd = process.cwd();
  const render = await loadRenderer(values.format);
  const paths = [...positionals, ...trailing];
  const options = { strict: values.strict, rules: values.rule };
  const whole = await scanProject(loadProject(paths, cwd), options);
  const narrows = values.since ?? values.baseline ?? values["update-baseline"];
  const narrowing = narrows ? await (await import("./narrow.ts")).narrowingOf(whole, values, options) : undefined;
  const scan = narrowing?.narrow(whole) ?? whole;
  const report = { ...toReport(scan, cwd), staleBaseline: narrowing?.staleBaseline };

  const fixes: RenderContext["fixes"] = async () => {
    const { fixRequest } = await import("../scan/fix-request.ts");
    const { planFixes } = await import("../fix/index.ts");
    return (await planFixes(fixRequest(scan, { ...options, unsafe: values.unsafe }, narrowing?.narrow))).fixed;
  };
  const context = { cwd, sources: scan.project.sources, colour: usesColour(values.output), fixes };
  await writeResult(await render(report, context), values.output);
  if (scan.servers.length === 0) warn(`no MCP server found in ${paths.join(", ") || "this folder"}`);
  return exitCodeOf(report);
}
