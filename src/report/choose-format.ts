import { UserError } from "../model/user-error.ts";

/** Loads the renderer that `--format` names. */
export function chooseFormat<Render>(
  formats: ReadonlyMap<string, () => Promise<Render>>,
  format: string,
): Promise<Render> {
  const load = formats.get(format);
  if (!load) throw new UserError(`unknown format "${format}"; choose from ${[...formats.keys()].join(", ")}`);
  return load();
}
