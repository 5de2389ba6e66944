export { UserError } from "./model/user-error.ts";
export type { Report, ReportedFinding, ReportedNote, ReportedTool } from "./report/report.ts";
