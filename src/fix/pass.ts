import type { Edit } from "../model/repair.ts";
import { byPlace, firstIndex } from "./edits.ts";
import type { OwnedEdit } from "./revision.ts";
import { Declined, type Spelling } from "./speller.ts";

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

  /** The edits taken so far, by file and in order of place. */
  get edits(): ReadonlyMap<string, readonly OwnedEdit[]> {
    return this.#entries;
  }

  /** Takes a whole fix and returns nothing, or takes none of it and returns the owners of the fixes in its way. */
  offer(owner: string, spellings: readonly Spelling[]): string[] {
    const parts = partsOf(spellings);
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
function partsOf(spellings: readonly Spelling[]): Part[] {
  const part = (edits: readonly Edit[], support: boolean): Part => ({
    key: JSON.stringify(edits.map(({ file, start, end, text }) => [file, start, end, text])),
    edits,
    support,
    owners: new Set(),
  });
  const all = [
    ...spellings.flatMap(({ support = [] }) => support.map((edit) => part([edit], true))),
    ...spellings.map(({ edits }) => part(edits, false)),
  ];
  const parts = [...new Map(all.map((each) => [each.key, each])).values()];

  const reached = new Map<string, number>();
  for (const { file, start, end } of parts.flatMap(({ edits }) => edits).toSorted(byPlace)) {
    if (start < (reached.get(file) ?? 0)) throw new Declined("the changes that it needs overlap");
    reached.set(file, end);
  }
  return parts;
}

/** Whether two edits only insert, so that one can follow the other. */
function stack(part: Part, entry: Entry): boolean {
  return [...part.edits, entry.edit].every(({ start, end }) => start === end);
}
