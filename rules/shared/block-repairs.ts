import { BLOCK_FIELDS } from "../../src/model/block-validity.ts";
import { lacks, literalOf } from "../../src/model/problem.ts";
import type { Fix, Repair } from "../../src/model/repair.ts";
import type { Span } from "../../src/model/span.ts";
import type { Shape, Value } from "../../src/model/value.ts";
import type { Call } from "./calls.ts";
import { outerSiteOf, safeFix, toText, writtenSiteOf } from "./edit-site.ts";
import type { Sites } from "./sites.ts";

/** Names that people give to a field that MCP spells otherwise. */
export const MISNOMERS: Readonly<Record<string, readonly string[]>> = {
  text: ["json", "data", "content", "value", "body", "message", "markdown", "html", "code", "error", "result"],
  data: ["image", "audio", "base64", "blob", "content"],
  mimeType: ["mime_type", "mimetype", "mime", "mediaType", "media_type", "contentType"],
  uri: ["url", "href"],
};
const BINARY_TYPE = /image|audio|video|blob|binary|file|pdf|resource|octet|link/i;

/** Supplies a missing field of `owner`, which is the block or its resource, from one that is only misnamed. */
export function renameField(field: string, owner: Shape, block: Shape, sites: Sites): Fix | undefined {
  // A helper that builds blocks of several types may need the field under its present name for the others.
  if (new Set(typesOf(block, sites).map(({ literal }) => literal)).size > 1) return undefined;
  const repairs = renameTo(field, owner, sites);
  return repairs && safeFix(`Name the field \`${field}\``, ...repairs);
}

/** Gives a block the type that its fields speak for. */
export function retype(call: Call, block: Shape, sites: Sites): Fix | undefined {
  const { origin } = block;
  // Where the same block is sometimes of a valid type, no constant is right for it.
  if (!origin || typesOf(block, sites).some(mayBeValidType)) return undefined;

  const stated = String(literalOf(block, "type") ?? "");
  const media = mediaTypeOf(block, stated);
  if (media) {
    const mimeType = lacks(block, "mimeType") && stated.includes("/") ? [setField(origin, "mimeType", stated)] : [];
    return safeFix(`Make it an ${media} block`, setField(origin, "type", media), ...mimeType);
  }
  const hasText = block.fields?.has("text");
  if (!hasText && BINARY_TYPE.test(stated)) return undefined;
  const text = hasText ? [] : renameTo("text", block, sites);
  const flag = stated === "error" ? markAsError(call, sites) : [];
  return text && flag && safeFix("Make it a text block", setField(origin, "type", "text"), ...text, ...flag);
}

/** Makes bare base64 of a Buffer or a data URL. */
export function asBase64(value: Value, block: Shape, sites: Sites): Fix | undefined {
  const site = outerSiteOf(value, sites);
  if (site?.shapes.every(({ className }) => className === "Buffer")) {
    return safeFix("Encode the bytes as base64", { kind: "to-base64", at: site.at });
  }
  // The head of the URL is then all that tells the type.
  if (lacks(block, "mimeType")) return undefined;
  const isText = site?.shapes.every(({ kind }) => kind === "string");
  // Without the mark, the rest of the URL is percent-encoded text.
  const isEncoded = value.shapes.some(({ literal, prefix }) =>
    /^data:(?:[^,]*$|[^,]*;base64,)/.test(String(literal ?? prefix)),
  );
  return site && isText && isEncoded
    ? safeFix("Leave out the URL's head", { kind: "strip-data-url", at: site.at })
    : undefined;
}

function mayBeValidType({ kind, literal }: Shape): boolean {
  return kind === "unknown" || (kind === "string" && (literal === undefined || BLOCK_FIELDS.has(literal)));
}

/** Once a block of type `error` is plain text, only the result can say that the call failed. */
function markAsError({ outcome: { shape, exits } }: Call, sites: Sites): Repair[] | undefined {
  if (literalOf(shape, "isError") === true) return [];
  const fails = ({ problems }: Call): boolean =>
    problems.some(({ block }) => block && literalOf(block, "type") === "error");
  return shape.origin && exits[0] && sites.through(exits[0]).every(fails)
    ? [setField(shape.origin, "isError", true)]
    : undefined;
}

/** Every `type` that the place where a block is built gives to any block. */
function typesOf(block: Shape, sites: Sites): readonly Shape[] {
  const type = block.fields?.get("type");
  return type?.writtenAt ? sites.shapesAt(type.writtenAt) : (type?.shapes ?? []);
}

function mediaTypeOf(block: Shape, stated: string): string | undefined {
  if (!block.fields?.has("data")) return undefined;
  const mimeType = stated.includes("/") ? stated : String(literalOf(block, "mimeType"));
  return /^(image|audio)\//.exec(mimeType)?.[1];
}

/** Renames the one field that can be meant. A value that becomes `text` is also made a string. */
function renameTo(name: string, { origin, fields, open }: Shape, sites: Sites): Repair[] | undefined {
  const [from, ...others] = (MISNOMERS[name] ?? []).filter((candidate) => fields?.has(candidate));
  const value = from && others.length === 0 && !open ? fields?.get(from) : undefined;
  if (!origin || !from || !value) return undefined;
  const rename: Repair = { kind: "rename-field", object: origin, from, to: name };
  if (name !== "text") return [rename];
  const site = writtenSiteOf(value, sites);
  if (!site) return undefined;
  return site.await || site.shapes.some(({ kind }) => kind !== "string") ? [rename, toText(site)] : [rename];
}

function setField(object: Span, name: string, value: string | boolean): Repair {
  return { kind: "set-field", object, name, value };
}
