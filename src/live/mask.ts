import { escapePattern } from "../project/escape-pattern.ts";
import { isRecord } from "../project/json.ts";
import type { Target } from "./target.ts";

const SHORTEST_SECRET = 4;
/** Masking these would hide nothing, and would rewrite the protocol's own words. */
const PLAIN_WORDS = /^(true|false|null|text|json|stdio|http|object|string|error|info|debug|application\/json)$/i;
const SECRET_NAME = /(?:key|token|secret|password|authorization)$/i;
const PASSWORD_IN_URL = /:\/\/[^/@:]*:([^/@]+)@/;

/** Replaces the values of environment variables and headers with a marker such as `***API_KEY***`, and back. */
export class Mask {
  readonly #markers = new Map<string, string>();
  readonly #values = new Map<string, string>();
  readonly #pattern: RegExp | undefined;

  static of(targets: readonly Target[]): Mask {
    return new Mask(
      targets.flatMap(({ launch, headers, url, config }) => [
        ...secretArguments(launch?.args ?? []),
        ...Object.entries(launch?.env ?? {}),
        ...Object.entries(headers ?? {}),
        ...Object.entries(config?.variables ?? {}),
        ...(url ? new URL(url).searchParams : []),
      ]),
    );
  }

  constructor(secrets: Iterable<readonly [name: string, value: string]>) {
    for (const [name, value] of secrets) {
      const marker = `***${name.replace(/[^\w.-]/g, "_")}***`;
      this.#values.set(marker, value);
      for (const form of partsOf(value).flatMap(spellingsOf)) this.#markers.set(form, marker);
    }
    const forms = [...this.#markers.keys()].sort((a, b) => b.length - a.length);
    this.#pattern = forms.length > 0 ? new RegExp(forms.map(escapePattern).join("|"), "g") : undefined;
  }

  text(text: string): string {
    return this.#pattern ? text.replace(this.#pattern, (form) => this.#markers.get(form)!) : text;
  }

  json<Json>(json: Json): Json {
    if (!this.#pattern) return json;
    return mapLeaves(
      json,
      (leaf) => this.#markers.get(String(leaf)) ?? (typeof leaf === "string" ? this.text(leaf) : leaf),
    ) as Json;
  }

  /** Puts today's values back where a recording has markers. */
  restore<Json>(json: Json): Json {
    const restore = (text: string): string =>
      text.replace(/\*{3}[\w.-]+\*{3}/g, (marker) => this.#values.get(marker) ?? marker);
    return mapLeaves(json, (leaf) => (typeof leaf === "string" ? restore(leaf) : leaf)) as Json;
  }
}

/** A client's file may hold a secret in the arguments: `--api-key X`, `API_TOKEN=X`, a header, or a URL's password. */
function secretArguments(args: readonly string[]): [name: string, value: string][] {
  return args.flatMap((word, index): [string, string][] => {
    const password = PASSWORD_IN_URL.exec(word)?.[1];
    if (password) return [["password", password]];
    const next = args[index + 1];
    const joined = /^--[\w-]+$/.test(word) && next && !next.startsWith("--") ? `${word}=${next}` : word;
    // A short value is more likely a plain word, as in `--sort-key name`.
    const [, name, value] = /^-*(\w[\w-]*)(?:=|: *)(.{8,})/s.exec(joined) ?? [];
    return name && SECRET_NAME.test(name) ? [[name, value!]] : [];
  });
}

/** A server may print one line of a key, the token without its scheme, or the password out of a URL. */
function partsOf(value: string): string[] {
  const token = /^(?:Bearer|Basic|Token) +(.+)/i.exec(value)?.[1] ?? "";
  const password = PASSWORD_IN_URL.exec(value)?.[1] ?? "";
  const parts = [value, token, password, ...value.split("\n").map((line) => line.trim())];
  return parts.filter((part) => part.length >= SHORTEST_SECRET && !PLAIN_WORDS.test(part));
}

/** A raw frame holds a value escaped once or, inside JSON text, twice; Python also escapes all that is not ASCII. */
function spellingsOf(value: string): string[] {
  const escape = (text: string): string => JSON.stringify(text).slice(1, -1);
  const ascii = escape(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const inQuery = new URLSearchParams({ value }).toString().slice("value=".length);
  const base64 = Buffer.from(value).toString("base64").replace(/=+$/, "");
  const inUrl = encodeURIComponent(Buffer.from(value).toString());
  return [value, escape(value), escape(escape(value)), ascii, escape(ascii), inQuery, inUrl, base64];
}

function mapLeaves(json: unknown, change: (leaf: unknown) => unknown): unknown {
  if (Array.isArray(json)) return json.map((item) => mapLeaves(item, change));
  if (!isRecord(json)) return change(json);
  return Object.fromEntries(Object.entries(json).map(([key, value]) => [change(key), mapLeaves(value, change)]));
}
