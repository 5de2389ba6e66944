import { fileURLToPath } from "node:url";

/** The absolute path of a file that ships in this package. `src/` and `dist/` both lie one level below its root. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../${path}`, import.meta.url));
}
