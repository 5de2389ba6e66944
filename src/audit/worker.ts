import { causeOf, UserError } from "../model/user-error.ts";
import { Compiler } from "../typescript/compiler.ts";
import { auditProject } from "./audit-project.ts";
import type { Answer, Job, Message } from "./worker-process.ts";

async function answer({ project, options }: Job): Promise<Answer> {
  try {
    return { results: await auditProject(project, options, () => tell("analysed")), memory: process.memoryUsage.rss() };
  } catch (error) {
    if (process.env.MCP_CODEMOD_DEBUG) console.error(error);
    return { error: error instanceof UserError ? error.message : `internal error: ${causeOf(error)}` };
  }
}

function tell(message: Message): void {
  if (process.connected) process.send!(message);
}

Compiler.share();
process.on("message", (job: Job) => void answer(job).then(tell));
process.on("disconnect", () => process.exit());
