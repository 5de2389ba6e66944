import { stringify } from "csv-stringify/sync";
import { RESOLVERS, WHENS } from "../model/migration.ts";
import { printable } from "../report/printable.ts";
import type { AuditReport } from "./report.ts";
import { placeOf, recursionOf, type Row, STATUSES, summarise } from "./summary.ts";

type Column = readonly [name: string, valueOf: (row: Row) => string | number | undefined];

const COLUMNS: readonly Column[] = [
  ["name", ({ server }) => server.name],
  ["path", ({ server }) => server.path],
  ["built at", ({ server }) => placeOf(server)],
  ["status", ({ status }) => STATUSES[status]],
  ["language", ({ server }) => server.language],
  ["sdk", ({ sdk }) => sdk],
  ["transports", ({ server }) => server.transports.join(" ")],
  ["revisions", ({ server }) => server.revisions.join(" ")],
  ["live revisions", ({ server }) => server.live?.revisions?.join(" ")],
  ["tools", ({ server }) => server.tools.length],
  ["recursive tools", ({ server }) => recursionOf(server).join("; ")],
  ["gaps", ({ server }) => server.gaps.length],
  ...WHENS.flatMap((when): Column[] => [
    [`${when} errors`, ({ stages }) => stages[when].errors],
    [`${when} warnings`, ({ stages }) => stages[when].warnings],
    [`${when} rules`, ({ stages }) => [...new Set(stages[when].findings.map(({ rule }) => rule))].join(" ")],
  ]),
  ...RESOLVERS.map((resolver): Column => [
    `resolved by ${resolver}`,
    ({ server }) => server.findings.filter(({ resolvedBy }) => resolvedBy === resolver).length,
  ]),
  ["error", ({ failure }) => failure],
];

/** One line for each server. */
export function renderCsv(report: AuditReport): string {
  return stringify(
    summarise(report).rows.map((row) => COLUMNS.map(([, valueOf]) => valueOf(row))),
    {
      header: true,
      columns: COLUMNS.map(([name]) => name),
      escape_formulas: true,
      // Some spreadsheets split at ";", and skip spaces before a formula.
      quoted_match: /;/,
      cast: { string: (text) => printable(text).trimStart() },
    },
  );
}
