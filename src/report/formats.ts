import { UserError } from "../model/user-error.ts";
import type { Report } from "./report.ts";
import type { Places } from "./to-report.ts";

export interface RenderContext extends Places {
  readonly colour: boolean;
}

export type Renderer = (report: Report, context: RenderContext) => string | Promise<string>;

const formats = new Map<string, () => Promise<Renderer>>([
  ["text", async () => (await import("./text.ts")).renderText],
  ["json", () => Promise.resolve((report) => `${JSON.stringify(report, null, 2)}\n`)],
]);

export function loadRenderer(format = "text"): Promise<Renderer> {
  const load = formats.get(format);
  if (!load) throw new UserError(`unknown format "${format}"; choose from ${[...formats.keys()].join(", ")}`);
  return load();
}
