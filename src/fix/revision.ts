import type { Edit } from "../model/repair.ts";
import type { Span } from "../model/span.ts";
import { applyEdits, byPlace, firstIndex } from "./edits.ts";

/** An edit with the faults that need it. */
export interface OwnedEdit {
  readonly edit: Edit;
  readonly owners: ReadonlySet<string>;
}

/** An edit of the original text, with the place that its text has in the current one. */
interface Placed extends OwnedEdit {
  readonly from: number;
  readonly to: number;
}

/** One file through several passes of fixes, kept as edits of its original text that neither overlap nor touch. */
export class Revision {
  #placed: Placed[] = [];
  #text: string;

  constructor(original: string) {
    this.#text = original;
  }

  get text(): string {
    return this.#text;
  }

  get edits(): readonly OwnedEdit[] {
    return this.#placed;
  }

  /** Takes in edits of the current text. One that meets an earlier edit becomes part of it. */
  apply(pass: readonly OwnedEdit[]): void {
    if (pass.length === 0) return;
    const fresh = pass.toSorted((a, b) => byPlace(a.edit, b.edit));
    const stretches = [
      ...this.#placed.map(({ from, to, owners }) => ({ from, to, owners, edit: undefined })),
      ...fresh.map(({ edit, owners }) => ({ from: edit.start, to: edit.end, owners, edit })),
    ].toSorted((a, b) => a.from - b.from);

    const groups: { from: number; to: number; owners: Set<string>; edits: Edit[] }[] = [];
    for (const { from, to, owners, edit } of stretches) {
      if (from > (groups.at(-1)?.to ?? -1)) groups.push({ from, to, owners: new Set(), edits: [] });
      const group = groups.at(-1)!;
      group.to = Math.max(group.to, to);
      for (const owner of owners) group.owners.add(owner);
      if (edit) group.edits.push({ ...edit, start: edit.start - group.from, end: edit.end - group.from });
    }

    const file = fresh[0]!.edit.file;
    let growth = 0;
    this.#placed = groups.map(({ from, to, owners, edits }) => {
      const text = applyEdits(this.#text.slice(from, to), edits);
      const edit = { ...this.toOriginal({ file, start: from, end: to }), text };
      const placedFrom = edit.start + growth;
      growth += text.length - (edit.end - edit.start);
      return { edit, owners, from: placedFrom, to: placedFrom + text.length };
    });
    this.#text = applyEdits(
      this.#text,
      fresh.map(({ edit }) => edit),
    );
  }

  /** Where a span of the current text was at first. An end that lies in new text goes to the edge of what that replaced. */
  toOriginal({ file, start, end }: Span): Span {
    return { file, start: this.#originalOffset(start, "start"), end: this.#originalOffset(end, "end") };
  }

  #originalOffset(offset: number, edge: "start" | "end"): number {
    const before = this.#placed[firstIndex(this.#placed, ({ from }) => from > offset) - 1];
    if (!before) return offset;
    return offset <= before.to ? before.edit[edge] : before.edit.end + offset - before.to;
  }
}
