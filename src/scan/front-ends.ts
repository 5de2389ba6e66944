import type { Analysis, Language } from "../model/server.ts";
import { languageOf } from "../project/file-kinds.ts";
import type { Project } from "../project/project.ts";

type FrontEnd = (project: Project) => Promise<Analysis>;

const frontEnds: Record<Language, FrontEnd> = {
  typescript: async (project) => (await import("../typescript/analyse.ts")).analyseTypeScript(project),
  python: async (project) => (await import("../python/analyse.ts")).analysePython(project),
};

/** Runs the front end of each language that the project has, on that language's files. No other is loaded. */
export async function analyse(project: Project): Promise<Analysis> {
  const analyses: Analysis[] = [];
  for (const [language, frontEnd] of Object.entries(frontEnds)) {
    const files = project.files.filter((file) => languageOf(file) === language);
    if (files.length > 0) analyses.push(await frontEnd({ ...project, files }));
  }
  return {
    servers: analyses.flatMap(({ servers }) => servers),
    gaps: analyses.flatMap(({ gaps }) => gaps),
    unreadable: analyses.flatMap(({ unreadable }) => unreadable),
  };
}
