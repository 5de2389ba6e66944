import type { Analysis } from "../model/server.ts";
import type { Project } from "../project/project.ts";
import { usesSdk } from "./marks.ts";

/** Many projects hold a Python script or two, so the parser is loaded only where some file imports an SDK. */
export async function analysePython(project: Project): Promise<Analysis> {
  const mayServe = (file: string): boolean => {
    try {
      const { text } = project.sources.read(file);
      // A file that is not UTF-8 text is left for the search to name.
      return usesSdk(text.replaceAll("\0", "").replace(/^\uFFFD+/, ""));
    } catch {
      return false;
    }
  };
  if (!project.files.some(mayServe)) return { servers: [], gaps: [], unreadable: [] };
  return (await import("./search.ts")).searchPython(project);
}
