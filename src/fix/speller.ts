import type { Edit, Repair } from "../model/repair.ts";
import type { Sources } from "../project/sources.ts";

/** One repair in the words of one language. */
export interface Spelling {
  /** They belong together, as the two brackets of a call do. Another repair with the very same list adds nothing. */
  readonly edits: readonly Edit[];
  /** Imports and helpers that other repairs may need too. Each is made once, and several may be inserted at one place. */
  readonly support?: readonly Edit[];
}

/** Spells repairs against the texts that it was opened on. Throws `Declined` for one that it cannot spell safely. */
export type Speller = (repair: Repair) => Spelling | Promise<Spelling>;

/** The message is worded to follow "not fixed:". */
export class Declined extends Error {}

export type OpenSpeller = (sources: Sources) => Speller;
