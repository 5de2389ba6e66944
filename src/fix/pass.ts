import type { Edit } from "../model/repair.ts";
import { byPlace, firstIndex } from "./edits.ts";
import type { OwnedEdit } from "./revision.ts";
import { Declined, type CleanUp, type Spelling } from "./speller.ts";

/** Edits that are made once, however many fixes ask for them. */
interface Part {
  readonly key: string;
  readonly edits: readonly Edit[];
  readonly support: boolean;
  readonly owners: Set<string>;
}

interface Entry extends OwnedEdit {
  readonly part: Part;
}

/** The fixes that can be applied together to one version of the sources. */
export class Pass {
  readonly #parts = new Map<string, Part>();
  readonly #entries = new Map<string, Entry[]>();
  readonly #cleanUps = new Map<string, { cleanUp: CleanUp; owners: Set<string> }>();

  get cleanUps(): Iterable<{ readonly cleanUp: CleanUp; readonly owners: ReadonlySet<string> }> {
    return this.#cleanUps.values();
  }

  /** The edits taken so far, by file and in order of place. */
  get edits(): ReadonlyMap<string, readonly OwnedEdit[]> {
    return this.#entries;
  }

  /** Takes a whole fix and returns nothing, or takes none of it and returns the owners of the fixes in its way. */
  offer(owner: string, spelling: Spelling): string[] {
    const parts = partsOf(spelling);
    const fresh = parts.filter(({ key }) => !this.#parts.has(key));
    const keys = new Set(parts.map(({ key }) => key));
    const rivals = fresh.flatMap((part) =>
      part.edits
        .flatMap((edit) => this.#touching(edit))
        .filter((entry) => !keys.has(entry.part.key) && !(part.support && entry.part.support && stack(part, entry)))
        .flatMap((entry) => [...entry.owners]),
    );
    if (rivals.length > 0) return rivals;

    for (const part of fresh) this.#add(part);
    for (const key of keys) this.#parts.get(key)!.owners.add(owner);
    for (const cleanUp of spelling.cleanUps ?? []) {
      const key = `${cleanUp.file} ${cleanUp.key}`;
      if (!this.#cleanUps.has(key)) this.#cleanUps.set(key, { cleanUp, owners: new Set() });
      this.#cleanUps.get(key)!.owners.add(owner);
    }
    return [];
  }

  #add(part: Part): void {
    this.#parts.set(part.key, part);
    for (const edit of part.edits) {
      const entries = this.#entries.get(edit.file) ?? [];
      this.#entries.set(edit.file, entries);
      const place = firstIndex(entries, (entry) => byPlace(entry.edit, edit) > 0);
      entries.splice(place, 0, { edit, owners: part.owners, part });
    }
  }

  #touching({ file, start, end }: Edit): Entry[] {
    const entries = this.#entries.get(file) ?? [];
    return entries.slice(
      firstIndex(entries, ({ edit }) => edit.end >= start),
      firstIndex(entries, ({ edit }) => edit.start > end),
    );
  }
}

/** Support comes first, so that a helper stands before a statement that is changed at the same place. */
function partsOf({ edits, support = [] }: Spelling): Part[] {
  const part = (list: readonly Edit[], isSupport: boolean): Part => ({
    key: JSON.stringify(list.map(({ file, start, end, text }) => [file, start, end, text])),
    edits: list,
    support: isSupport,
    owners: new Set(),
  });
  const all = [...support.map((edit) => part([edit], true)), part(edits, false)];
  const parts = [...new Map(all.map((each) => [each.key, each])).values()];

  const reached = new Map<string, number>();
  for (const { file, start, end } of parts.flatMap((each) => each.edits).toSorted(byPlace)) {
    if (start < (reached.get(file) ?? 0)) throw new Declined("the changes that it needs overlap");
    reached.set(file, end);
  }
  return parts;
}

/** Whether two edits only insert, so that one can follow the other. */
function stack(part: Part, entry: Entry): boolean {
  return [...part.edits, entry.edit].every(({ start, end }) => start === end);
}
