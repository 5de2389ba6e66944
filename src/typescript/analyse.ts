import type { Analysis } from "../model/server.ts";
import type { Project } from "../project/project.ts";

export function analyseTypeScript(_project: Project): Analysis {
  return { servers: [], gaps: [], unreadable: [] };
}
