import { applyEdits } from "../fix/edits.ts";
import type { Edit } from "../model/repair.ts";
import { type Span, spanKey } from "../model/span.ts";
import type { Sources } from "../project/sources.ts";
import { jsonText, sentencesOf, spanOf } from "./ci.ts";
import type { RenderContext } from "./formats.ts";
import { markdownMessage } from "./markdown-text.ts";
import type { Report } from "./report.ts";

const BOM_BYTES = 3;

/** The Reviewdog Diagnostic Format. */
export async function renderRdjson({ findings }: Report, context: RenderContext): Promise<string> {
  const { sources } = context;
  const fixes = findings.some(({ fix }) => fix) ? ((await context.fixes?.()) ?? []) : [];
  const editsOf = new Map(fixes.map(({ finding: { rule, at }, edits }) => [`${rule} ${at && spanKey(at)}`, edits]));

  const diagnostics = findings.map((finding) => {
    const { rule, severity, file, related } = finding;
    const at = spanOf(finding, context);
    const edit = at && asOneEdit(editsOf.get(`${rule} ${spanKey(at)}`) ?? [], at.file, sources);
    return {
      // Reviewdog posts the message as Markdown.
      message: sentencesOf(finding).map(markdownMessage).join("\n"),
      location: at && { path: file, range: rangeOf(at, sources) },
      severity: severity.toUpperCase(),
      code: { value: rule },
      suggestions: edit && [{ range: rangeOf(edit, sources), text: edit.text }],
      related_locations: related.map((note) => ({
        message: markdownMessage(note.message),
        location: { path: note.file, range: { start: { line: note.line } } },
      })),
    };
  });
  return jsonText({ source: { name: "mcp-codemod" }, diagnostics });
}

/** Each suggestion can be taken on its own, and only in the finding's file, so a fix must be one edit there. */
function asOneEdit(edits: readonly Edit[], file: string, sources: Sources): Edit | undefined {
  if (edits.length === 0 || edits.some((edit) => edit.file !== file)) return undefined;
  const start = Math.min(...edits.map((edit) => edit.start));
  const end = Math.max(...edits.map((edit) => edit.end));
  return { file, start, end, text: applyEdits(sources.read(file).text.slice(0, end), edits).slice(start) };
}

/** Columns count the bytes of the file as it is saved. */
function rangeOf({ file, start, end }: Span, sources: Sources): object {
  const { text, bom } = sources.read(file);
  const positionOf = (offset: number): object => {
    const { line, column } = sources.position(file, offset);
    const bytes = Buffer.byteLength(text.slice(offset - column + 1, offset));
    return { line, column: 1 + bytes + (bom && line === 1 ? BOM_BYTES : 0) };
  };
  return { start: positionOf(start), end: positionOf(end) };
}
