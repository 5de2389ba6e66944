import { jsonText, keysOf, repositoryPaths, sentencesOf } from "./ci.ts";
import type { Report } from "./report.ts";
import type { Places } from "./to-report.ts";

/** A GitLab Code Quality report. */
export function renderGitLab({ findings }: Report, places: Places): string {
  const pathOf = repositoryPaths(places.cwd);
  const keys = keysOf(findings, places);
  return jsonText(
    findings.map((finding, index) => ({
      description: sentencesOf(finding).join(" "),
      check_name: finding.rule,
      fingerprint: keys[index],
      severity: finding.severity === "error" ? "major" : "minor",
      // GitLab drops an item that has no place, so a fault seen only on the wire is filed under the folder.
      location: { path: pathOf(finding.file ?? "."), lines: { begin: finding.line ?? 1 } },
    })),
  );
}
