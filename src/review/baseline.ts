import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { causeOf, UserError } from "../model/user-error.ts";
import { isRecord } from "../project/json.ts";
import { ancestors, isInside } from "../project/paths.ts";
import { compareFingerprints, type Fingerprint, isFingerprint } from "../report/fingerprint.ts";
import type { Scan, ScanOptions } from "../scan/scan.ts";
import { fingerprintsOf, type Known } from "./known.ts";

const VERSION = 1;

export interface BaselineEntry extends Fingerprint {
  readonly file: string;
  /** For the reader only. */
  readonly message?: string;
}

/** The findings that a project has accepted for now. Files are named from the baseline's own folder. */
export class Baseline {
  readonly root: string;
  readonly #entries: readonly BaselineEntry[];

  /** With `mayBeMissing`, a file that does not exist yet is an empty baseline. */
  constructor(file: string, mayBeMissing: boolean) {
    const folder = dirname(resolve(file));
    const existing = [...ancestors(folder)].find((dir) => existsSync(dir)) ?? folder;
    this.root = join(realpathSync.native(existing), relative(existing, folder));
    if (existsSync(file)) this.#entries = readEntries(file);
    else if (mayBeMissing) this.#entries = [];
    else throw new UserError(`there is no baseline ${file}; add --update-baseline to make it`);
  }

  known(scan: Scan, options: ScanOptions): Known {
    const entries = this.#entries.filter((entry) => this.#inReach(entry, scan, options));
    return { root: this.root, findings: entries, heldBack: entries };
  }

  /** The entries whose findings this scan would have shown, had they still been there. */
  stale(scan: Scan, options: ScanOptions): BaselineEntry[] {
    if (scan.servers.length === 0) return [];
    const current = fingerprintsOf([...scan.findings, ...scan.heldBack], scan, this.root);
    const entries = this.#entries.filter((entry) => this.#inReach(entry, scan, options));
    return compareFingerprints(entries, current).gone;
  }

  /** The file's text with this scan's findings in it. Entries that the scan could not judge are kept. */
  updated(scan: Scan, options: ScanOptions): string {
    const stale = new Set(this.stale(scan, options));
    const found = fingerprintsOf(scan.findings, scan, this.root);
    const standing = this.#entries.filter((entry) => !stale.has(entry));
    const judged = standing.filter((entry) => this.#inReach(entry, scan, options));
    const entries = [
      ...standing.filter((entry) => !this.#inReach(entry, scan, options)),
      ...compareFingerprints(judged, found).gone,
      ...found.map(({ finding, ...print }) => ({ ...print, file: print.file!, message: finding.message })),
    ].sort((a, b) => (a.file === b.file ? 0 : a.file < b.file ? -1 : 1));
    return `${JSON.stringify({ version: VERSION, findings: entries }, null, 2)}\n`;
  }

  /** A file that is gone is in reach of any scan, since it may have been renamed to one of the targets. */
  #inReach({ rule, file }: BaselineEntry, { project, unreadable }: Scan, { rules }: ScanOptions): boolean {
    const path = resolve(this.root, file);
    if (rules?.includes(rule) === false || unreadable.some((entry) => entry.file === path)) return false;
    return project.targets.some((target) => isInside(path, target)) || !existsSync(path);
  }
}

function readEntries(file: string): BaselineEntry[] {
  try {
    const json: unknown = JSON.parse(new TextDecoder().decode(readFileSync(file)));
    const { version, findings } = isRecord(json) ? json : {};
    if (typeof version === "number" && version > VERSION) {
      throw new Error(`it has version ${version}, and this mcp-codemod reads version ${VERSION}; upgrade mcp-codemod`);
    }
    if (version !== VERSION || !Array.isArray(findings)) throw new Error("it was not made by --update-baseline");
    const bad = findings.findIndex((entry) => !isFingerprint(entry) || entry.file === undefined);
    if (bad >= 0) throw new Error(`entry ${bad + 1} was not made by --update-baseline`);
    return findings as BaselineEntry[];
  } catch (error) {
    throw new UserError(`cannot use ${file} as a baseline: ${causeOf(error)}`);
  }
}
