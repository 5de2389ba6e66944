import { BLOCK_FIELDS } from "../src/model/block-validity.ts";
import { lacks, literalOf, type Problem } from "../src/model/problem.ts";
import type { Fix, Repair } from "../src/model/repair.ts";
import type { Span } from "../src/model/span.ts";
import type { Shape } from "../src/model/value.ts";
import type { Rule } from "./rule.ts";
import { aboutCall, noteAt, placeOf, problemsFor, type Call } from "./shared/calls.ts";
import { editSiteOf, safeFix, siteAt, toText } from "./shared/edit-site.ts";
import { wrapTo } from "./shared/layers.ts";
import { effectOf } from "./shared/sdks.ts";
import type { Sites } from "./shared/sites.ts";

/** Names that people give to a field that MCP spells otherwise. */
const MISNOMERS: Readonly<Record<string, readonly string[]>> = {
  text: ["json", "data", "content", "value", "body", "message", "markdown", "html", "code", "error", "result"],
  data: ["image", "audio", "base64", "blob", "content"],
  mimeType: ["mime_type", "mimetype", "mime", "mediaType", "media_type", "contentType"],
  uri: ["url", "href"],
};
const BINARY_TYPE = /image|audio|video|blob|binary|file|pdf|resource|octet|link/i;

export const invalidContent: Rule = {
  id: "invalid-content",
  severity: "error",
  summary: "A content block has no type, an unknown one, or lacks the fields of its type.",
  *check(server, sites) {
    for (const [call, found] of problemsFor("invalid-content", server)) {
      const { shapes, value, block } = found;
      const causes = [
        ...shapes.flatMap(({ origin }) => noteAt(origin, "The value arises here")),
        ...noteAt(block?.origin, "The block is built here"),
      ];
      yield {
        ...aboutCall(call, found.certain, causes),
        at: value?.at ?? shapes[0]?.origin ?? placeOf(call),
        message: found.message,
        effect: effectOf(call, found.kind),
        help: helpFor(found),
        fix: fixFor(call, found, sites),
      };
    }
  },
};

function helpFor({ kind, block }: Problem): string {
  if (kind === "not-a-block") return 'Put the value in a block, such as `{ type: "text", text }`.';
  const type = block && literalOf(block, "type");
  if (type === "resource") return "Give the block a `resource` object with `uri`, and `text` or a base64 `blob`.";
  if (type === "image" || type === "audio") return "Give the block `data` as bare base64 text, and a `mimeType`.";
  const fields = BLOCK_FIELDS.get(type);
  if (fields) return `Give the block ${fields.map((name) => `\`${name}\``).join(" and ")} as text.`;
  return `Use one of the types ${[...BLOCK_FIELDS.keys()].join(", ")}. JSON goes into a text block.`;
}

function fixFor(call: Call, found: Problem, sites: Sites): Fix | undefined {
  const { kind, value, field, shapes } = found;
  const site = value && editSiteOf(value, sites);
  if (kind === "not-a-block") {
    if (site?.await) return safeFix("Await the block", { kind: "await", at: site.at });
    const isData = site?.shapes.every((shape) => ["string", "number", "boolean"].includes(shape.kind));
    const wrap = site && isData ? wrapTo("block", site) : undefined;
    return wrap && safeFix("Put the value in a text block", wrap);
  }
  if (kind === "bad-field") {
    const isBytes = (field === "data" || field === "blob") && site?.shapes.every((it) => it.className === "Buffer");
    return site && isBytes ? safeFix("Encode the bytes as base64", { kind: "to-base64", at: site.at }) : undefined;
  }
  if (kind === "missing-field") {
    const rename = field && renameTo(field, shapes[0]!, sites);
    return rename ? safeFix(`Name the field \`${field}\``, ...rename) : undefined;
  }
  return retype(call, found, sites);
}

/** Gives a block the type that its fields speak for. */
function retype({ outcome }: Call, { block, value }: Problem, sites: Sites): Fix | undefined {
  if (!block?.origin) return undefined;
  const written = value?.writtenAt ?? value?.at;
  // Where the same block is sometimes of a valid type, no constant is right for it.
  const types = written ? sites.shapesAt(written) : (value?.shapes ?? []);
  if (
    types.some(
      ({ kind, literal }) =>
        kind === "unknown" || (kind === "string" && (literal === undefined || BLOCK_FIELDS.has(literal))),
    )
  )
    return undefined;

  const stated = String(literalOf(block, "type") ?? "");
  const media = mediaTypeOf(block, stated);
  const setType = (type: string): Repair => setField(block.origin!, "type", type);
  if (media) {
    const mimeType =
      lacks(block, "mimeType") && stated.includes("/") ? [setField(block.origin, "mimeType", stated)] : [];
    return safeFix(`Make it an ${media} block`, setType(media), ...mimeType);
  }
  const repairs = block.fields?.has("text")
    ? []
    : BINARY_TYPE.test(stated)
      ? undefined
      : renameTo("text", block, sites);
  if (!repairs) return undefined;
  if (stated !== "error") return safeFix("Make it a text block", setType("text"), ...repairs);

  // Once the block is plain text, only the result can say that the call failed.
  const result = outcome.shape;
  if (literalOf(result, "isError") !== true) {
    const [exit] = outcome.exits;
    const alwaysFails =
      exit &&
      sites
        .through(exit)
        .every(({ problems }) => problems.some((it) => it.block && literalOf(it.block, "type") === "error"));
    if (!result.origin || !alwaysFails) return undefined;
    repairs.push(setField(result.origin, "isError", true));
  }
  return safeFix("Make it a text block of an error result", setType("text"), ...repairs);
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
  const site = value.writtenAt && siteAt(value.writtenAt, sites.shapesAt(value.writtenAt));
  if (!site) return undefined;
  return site.await || site.shapes.some(({ kind }) => kind !== "string") ? [rename, toText(site)] : [rename];
}

function setField(object: Span, name: string, value: string | boolean): Repair {
  return { kind: "set-field", object, name, value };
}
