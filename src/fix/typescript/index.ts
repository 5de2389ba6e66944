import type { Sources } from "../../project/sources.ts";
import { Declined, type Speller } from "../speller.ts";

export function openSpeller(sources: Sources): Speller {
  return (repair) => {
    if (repair.kind === "to-stderr" && repair.sink.kind === "console") {
      const { file, start, end } = repair.sink.reference;
      const method = /^console\.(log|info|debug|dirxml)$/.exec(sources.read(file).text.slice(start, end))?.[1];
      if (method) return { edits: [{ file, start: end - method.length, end, text: "error" }] };
    }
    throw new Declined("this change cannot be made automatically");
  };
}
