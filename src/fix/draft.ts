import type { Finding } from "../model/finding.ts";
import type { Edit, Fix } from "../model/repair.ts";
import { type Span, spanKey } from "../model/span.ts";
import type { Sources } from "../project/sources.ts";
import { fileOf, isSpan } from "./languages.ts";
import { Pass } from "./pass.ts";
import type { DeclinedFix, FixPlan, FixRequest, Scanned } from "./plan.ts";
import { Revision } from "./revision.ts";
import { Declined, type OpenSpeller, type Speller, type Spelling } from "./speller.ts";

const MAX_PASSES = 10;

interface Limits {
  readonly offLimits: (file: string) => string | undefined;
  /** Faults whose fixes failed in an earlier draft, with the reason. */
  readonly withdrawn: ReadonlyMap<string, string>;
  readonly openSpeller: OpenSpeller;
}

/**
 * One attempt to apply fixes, pass by pass, until none is left.
 * A fault is a finding's rule and its place in the original text, which stays the same from pass to pass.
 */
export class Draft<Scan extends Scanned> {
  readonly #request: FixRequest<Scan>;
  readonly #limits: Limits;
  readonly #revisions = new Map<string, Revision>();
  readonly #firstSeen = new Map<string, Finding>();
  /** For a fault whose fix had to wait, the faults whose fixes were in its way and may have cured it too. */
  readonly #rivals = new Map<string, string[]>();
  readonly #attempts = new Set<string>();
  #declined: DeclinedFix[] = [];
  #scan: Scan;
  #sources: Sources;

  constructor(request: FixRequest<Scan>, limits: Limits) {
    this.#request = request;
    this.#limits = limits;
    this.#scan = request.scan;
    this.#sources = request.sources;
  }

  /** Returns the faults whose fixes did harm or no good, with the reason. The draft is sound when there are none. */
  async settle(): Promise<Map<string, string>> {
    for (let passes = 0; ; passes++) {
      const futile = this.#wanted().filter(({ attempt }) => this.#attempts.has(attempt));
      if (futile.length > 0) return new Map(futile.map(({ fault }) => [fault, "the change does not cure the fault"]));

      const pass = await this.#gather();
      const files = [...pass.edits.keys()];
      if (files.length === 0) return new Map();
      if (passes === MAX_PASSES) return blame(pass, files, "the changes do not settle");

      await this.#apply(pass);
      const unreadable = new Set(this.#scan.unreadable.map(({ file }) => file));
      const broken = files.filter((file) => unreadable.has(file));
      if (broken.length > 0) return blame(pass, broken, "the changed file would not parse");
    }
  }

  toPlan(): FixPlan<Scan> {
    const editsOf = new Map<string, Edit[]>();
    for (const { edit, owners } of [...this.#revisions.values()].flatMap(({ edits }) => edits)) {
      for (const owner of owners) editsOf.set(owner, [...(editsOf.get(owner) ?? []), edit]);
    }
    const left = new Set(this.#scan.findings.map((finding) => this.#faultOf(finding)));
    return {
      changes: [...this.#revisions.keys()]
        .toSorted()
        .map((file) => ({ file, before: this.#request.sources.read(file), after: this.#revisions.get(file)!.text })),
      fixed: [...this.#firstSeen].flatMap(([fault, finding]) => {
        const curedBy = editsOf.has(fault) ? [fault] : left.has(fault) ? [] : (this.#rivals.get(fault) ?? []);
        const edits = [...new Set(curedBy.flatMap((owner) => editsOf.get(owner) ?? []))];
        return edits.length > 0 ? [{ finding, edits }] : [];
      }),
      declined: this.#declined,
      scan: this.#scan,
      sources: this.#sources,
    };
  }

  /** The findings whose fixes were asked for. `attempt` is the same for the same fix of the same fault in any pass. */
  #wanted(): { finding: Finding; fix: Fix; fault: string; attempt: string }[] {
    return this.#scan.findings.flatMap((finding) => {
      const { fix } = finding;
      if (!fix || !(fix.safe || this.#request.unsafe)) return [];
      const fault = this.#faultOf(finding);
      const repairs = JSON.stringify(fix.repairs, (_, value: unknown) =>
        isSpan(value) ? spanKey(this.#toOriginal(value)) : value,
      );
      return [{ finding, fix, fault, attempt: fault + repairs }];
    });
  }

  async #gather(): Promise<Pass> {
    const pass = new Pass();
    const speller = this.#limits.openSpeller(this.#sources);
    this.#declined = [];
    for (const { finding, fix, fault, attempt } of this.#wanted()) {
      if (!this.#firstSeen.has(fault)) {
        const moved = finding.at && this.#sources !== this.#request.sources;
        this.#firstSeen.set(fault, moved ? { ...finding, at: this.#toOriginal(finding.at), related: [] } : finding);
      }
      try {
        const rivals = pass.offer(fault, await this.#spell(fault, fix, speller));
        if (rivals.length > 0) this.#rivals.set(fault, rivals);
        else this.#attempts.add(attempt);
      } catch (error) {
        if (!(error instanceof Declined)) throw error;
        this.#declined.push({
          finding,
          reason: error.message,
          ...(error instanceof LeftAlone && { file: error.file }),
        });
      }
    }
    return pass;
  }

  async #spell(fault: string, fix: Fix, speller: Speller): Promise<Spelling> {
    const failure = this.#limits.withdrawn.get(fault);
    if (failure) throw new Declined(failure);
    this.#checkFiles(fix.repairs.map(fileOf));
    const spelling = await speller(fix.repairs);
    this.#checkFiles([...spelling.edits, ...(spelling.support ?? [])].map(({ file }) => file));
    return spelling;
  }

  #checkFiles(files: readonly string[]): void {
    for (const file of files) {
      const reason = this.#limits.offLimits(file);
      if (reason) throw new LeftAlone(file, reason);
    }
  }

  async #apply(pass: Pass): Promise<void> {
    const { sources, rescan } = this.#request;
    for (const [file, edits] of pass.edits) {
      if (!this.#revisions.has(file)) this.#revisions.set(file, new Revision(sources.read(file).text));
      this.#revisions.get(file)!.apply(edits);
    }
    for (const { cleanUp, owners } of pass.cleanUps) {
      const revision = this.#revisions.get(cleanUp.file);
      revision?.apply(cleanUp.edits(revision.text).map((edit) => ({ edit, owners })));
    }
    this.#sources = sources.withTexts(new Map([...this.#revisions].map(([file, { text }]) => [file, text])));
    this.#scan = await rescan(this.#sources);
  }

  #faultOf({ rule, at, message }: Finding): string {
    return `${rule} ${at ? spanKey(this.#toOriginal(at)) : message}`;
  }

  #toOriginal(span: Span): Span {
    return this.#revisions.get(span.file)?.toOriginal(span) ?? span;
  }
}

class LeftAlone extends Declined {
  readonly file: string;

  constructor(file: string, reason: string) {
    super(reason);
    this.file = file;
  }
}

function blame(pass: Pass, files: readonly string[], reason: string): Map<string, string> {
  const faults = files.flatMap((file) => pass.edits.get(file)!).flatMap(({ owners }) => [...owners]);
  return new Map(faults.map((fault) => [fault, reason]));
}
