import { BLOCK_FIELDS } from "../src/model/block-validity.ts";
import { literalOf, type Problem } from "../src/model/problem.ts";
import type { Fix } from "../src/model/repair.ts";
import { contains, type Span } from "../src/model/span.ts";
import type { Shape } from "../src/model/value.ts";
import type { Rule } from "./rule.ts";
import { asBase64, renameField, retype } from "./shared/block-repairs.ts";
import { aboutCall, noteAt, placeOf, problemsFor, type Call } from "./shared/calls.ts";
import { outerSiteOf, safeFix, writtenSiteOf } from "./shared/edit-site.ts";
import { wrapTo } from "./shared/layers.ts";
import { convertElements, isOwnElement } from "./shared/own-data.ts";
import { effectOf } from "./shared/sdks.ts";
import type { Sites } from "./shared/sites.ts";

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
        at: listOf(call, block ? [block] : shapes) ?? value?.at ?? shapes[0]?.origin ?? placeOf(call),
        message: found.message,
        effect: effectOf(call, found.kind),
        help: helpFor(found),
        fix: fixFor(call, found, sites),
      };
    }
  },
};

/** Data that is made elsewhere is only wrong where it is put in `content`. */
function listOf(call: Call, elements: readonly Shape[]): Span | undefined {
  const { shape, exits } = call.outcome;
  const isForeign = (each: Shape): boolean => isOwnElement(each, call) && !contains(exits[0]?.function, each.origin);
  return elements.every(isForeign) ? shape.fields?.get("content")?.at : undefined;
}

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
  const { kind, value, field, shapes, block } = found;
  const site = value && outerSiteOf(value, sites);
  if (block && isOwnElement(block, call)) return convertElements(call, sites);
  if (kind === "not-a-block") {
    if (site?.await) return safeFix("Await the block", { kind: "await", at: site.at });
    const isAtHand = contains(call.outcome.exits[0]?.function, site?.at);
    const converted = isAtHand ? undefined : convertElements(call, sites);
    if (converted) return converted;
    const isData = (shape: Shape): boolean => ["string", "number", "boolean"].includes(shape.kind);
    const place = [value && writtenSiteOf(value, sites), site].find((each) => each?.shapes.every(isData));
    const wrap = place && wrapTo("block", place);
    return wrap && safeFix("Put the value in a text block", wrap);
  }
  if (kind === "bad-field")
    return value && block && (field === "data" || field === "blob") ? asBase64(value, block, sites) : undefined;
  if (!block) return undefined;
  if (kind === "missing-field") return field ? renameField(field, shapes[0]!, block, sites) : undefined;
  return retype(call, block, sites);
}
