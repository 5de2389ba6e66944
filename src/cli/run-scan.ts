import type { FixPlan } from "../fix/plan.ts";
import { UserError } from "../model/user-error.ts";
import { loadProject } from "../project/load.ts";
import { exitCodeOf } from "../report/exit-code.ts";
import { toFixReport } from "../report/fix-report.ts";
import { loadRenderer, type RenderContext } from "../report/formats.ts";
import { toReport } from "../report/to-report.ts";
import { fixRequest } from "../scan/fix-request.ts";
import { type Scan, scanProject } from "../scan/scan.ts";
import type { Arguments, ExitCode, Values } from "./command.ts";
import type { scanOptions } from "./commands/scan.ts";
import { liveOptions } from "./live-options.ts";
import { usesColour, warn, writeResult } from "./output.ts";

export async function runScan({ values, positionals, trailing }: Arguments<typeof scanOptions>): Promise<ExitCode> {
  checkFlags(values);
  const cwd = process.cwd();
  const render = await loadRenderer(values.format);
  const paths = values.live ? positionals : [...positionals, ...trailing];
  const options = { strict: values.strict, rules: values.rule };
  const project = loadProject(paths, cwd);
  const live = values.live
    ? await (await import("../live/source/live-scan.ts")).liveScan(project, options, values, trailing)
    : undefined;
  const whole = live?.scan ?? (await scanProject(project, options));
  const narrows = values.since ?? values.baseline;
  const narrowing = narrows ? await (await import("./narrow.ts")).narrowingOf(whole, values, options) : undefined;
  const scan = narrowing?.narrow(whole) ?? whole;
  const planned = async (write = false): Promise<FixPlan<Scan>> => {
    const { applyFixes, planFixes } = await import("../fix/index.ts");
    const request = fixRequest(scan, { ...(live?.options ?? options), unsafe: values.unsafe }, narrowing?.narrow);
    const made = await (write ? applyFixes : planFixes)(request);
    return write && live ? live.checkAgain(made, narrowing?.narrow) : made;
  };

  const plan = values.fix && !values.diff ? await planned(true) : undefined;
  const report = {
    ...(plan ? toFixReport(scan, plan, cwd) : toReport(scan, cwd)),
    staleBaseline: narrowing?.staleBaseline,
    live: live?.report,
  };
  if (values.diff) {
    await (await import("./print-patch.ts")).printPatch(scan, await planned(), cwd, values.output);
  } else {
    const fixes: RenderContext["fixes"] = plan ? undefined : async () => (await planned()).fixed;
    const sources = plan?.sources ?? scan.project.sources;
    await writeResult(await render(report, { cwd, sources, colour: usesColour(values.output), fixes }), values.output);
  }
  if (scan.servers.length === 0) warn(`no MCP server found in ${paths.join(", ") || "this folder"}`);
  return exitCodeOf(report);
}

function checkFlags(values: Values<typeof scanOptions>): void {
  const { fix, diff, unsafe, live, format = "text" } = values;
  const liveFlag = Object.keys(liveOptions).find((name) => name in values);
  if (liveFlag && !live) throw new UserError(`--${liveFlag} needs --live`);
  if (unsafe && !fix && !diff && format !== "rdjson") throw new UserError("--unsafe needs --fix or --diff");
  if (values["update-baseline"]) {
    if (!values.baseline) throw new UserError("--update-baseline needs --baseline FILE");
    if (values.since || fix || diff || live) {
      throw new UserError("--update-baseline cannot be combined with --since, --fix, --diff or --live");
    }
  }
  if (diff && format !== "text") throw new UserError("--diff prints a patch, so it takes no --format");
}
