import { ToolSchema } from "@modelcontextprotocol/sdk/types.js";
import { isRecord } from "../../project/json.ts";
import { schemaOfJson } from "../../model/json-schema.ts";
import { inputPortabilityProblems, nameProblems, rootProblem } from "../../model/schema-validity.ts";
import type { Exchange, WireFault } from "../observation.ts";
import type { Connection } from "../wire/connection.ts";
import { type JsonObject, valueAt } from "../wire/json.ts";
import { isModern, METHOD_NOT_FOUND } from "../wire/protocol.ts";
import { cacheableFaults, whyUnusable } from "./greeting.ts";
import { officialFaults } from "./official.ts";
import { type Validate, validatorOf } from "./validator.ts";

export interface ListedTool {
  readonly name: string;
  /** As it was listed. */
  readonly definition: JsonObject;
  readonly validateOutput?: Validate;
}

export interface Listing {
  readonly tools: readonly ListedTool[];
  /** False when a page was missing, so that a tool's absence proves nothing. */
  readonly complete: boolean;
  readonly faults: readonly WireFault[];
  /** The request for the last page. */
  readonly exchange?: Exchange;
}

const MAX_PAGES = 1000;
/** A server that declares no tools need not answer at all. */
const UNDECLARED_MS = 2000;
const SCHEMA_RULES = ["recursive-schema", "schema-root-type"];
const LIST_FAILS = "Clients get none of the server's tools.";

/** Asks for every page of the tool list, and judges it. */
export async function listTools({ session, greeting }: Connection, timeoutMs: number): Promise<Listing> {
  const declared = Boolean(valueAt(greeting.reply, "result", "capabilities", "tools"));
  const waitMs = declared ? timeoutMs : Math.min(timeoutMs, UNDECLARED_MS);
  const tools = new Map<string, ListedTool>();
  const faults: WireFault[] = [];
  const cursors = new Set<unknown>();
  let cursor: unknown;
  let complete = false;
  let exchange: Exchange | undefined;
  while (!complete) {
    exchange = await session.request("tools/list", cursor === undefined ? {} : { cursor }, waitMs);
    const report = (found: WireFault[]): unknown => faults.push(...found.map((fault) => ({ ...fault, exchange })));
    const page = valueAt(exchange.reply, "result", "tools");
    if (!Array.isArray(page)) {
      // A server of only prompts or resources has no list, and needs none.
      complete = !declared && !session.ended;
      if (!complete) report(failedListFaults(exchange));
      break;
    }
    if (isModern(session.revision)) report(cacheableFaults(exchange));
    if (!declared && page.length > 0) report([UNDECLARED]);
    cursor = valueAt(exchange.reply, "result", "nextCursor");
    if (cursor !== undefined && typeof cursor !== "string") report([invalidList("`nextCursor` is not a string")]);
    complete = typeof cursor !== "string" || cursor === "";
    if (cursors.has(cursor) || cursors.size >= MAX_PAGES) {
      report([invalidList(`The tool list never ends: a cursor repeats, or it has more than ${MAX_PAGES} pages`)]);
      break;
    }
    cursors.add(cursor);
    for (const definition of page) report(admit(definition, tools, session.revision));
  }
  return { tools: [...tools.values()], complete, faults, exchange };
}

const UNDECLARED: WireFault = {
  rule: "missing-capability",
  message: "The server lists tools but does not declare the `tools` capability",
  effect: "The SDK 2 client shows no tools at all.",
};

function invalidList(message: string): WireFault {
  return { rule: "invalid-frame", message, effect: LIST_FAILS };
}

function failedListFaults(exchange: Exchange): WireFault[] {
  if (exchange.failure?.kind === "limit") return [];
  const cause = whyUnusable(exchange);
  const message = `The tools cannot be listed: the server ${cause}`;
  if (cause.includes("cannot be represented in JSON Schema")) {
    return [{ rule: "unrepresentable-schema", message, effect: LIST_FAILS }];
  }
  const threw = exchange.reply !== undefined && valueAt(exchange.reply, "error", "code") !== METHOD_NOT_FOUND;
  const akin = threw ? [...SCHEMA_RULES, "unrepresentable-schema"] : [];
  return [{ rule: "startup-failure", akin, message, effect: LIST_FAILS, help: "Make `tools/list` return the tools." }];
}

function admit(definition: unknown, tools: Map<string, ListedTool>, revision: string): WireFault[] {
  if (!isRecord(definition) || typeof definition.name !== "string") return [invalidList("A listed tool has no name")];
  const { name, outputSchema } = definition;
  const faults = definitionFaults(definition, isModern(revision));
  const output = isRecord(outputSchema) ? validatorOf(outputSchema, "structuredContent") : undefined;
  if (output?.broken) {
    const message = `The output schema cannot be compiled: ${output.broken}`;
    faults.push({ rule: "invalid-frame", message, effect: "Clients fail the tool list, or each call of this tool." });
  }
  const input = schemaOfJson(definition.inputSchema);
  for (const { message, effect, help } of [...nameProblems(name), ...inputPortabilityProblems(input)]) {
    faults.push({ rule: "unportable-tool", message, effect, help });
  }
  if (!tools.has(name)) tools.set(name, { name, definition, validateOutput: output?.validate });
  else {
    const effect = "Clients can reach only one of them.";
    faults.push({ rule: "unportable-tool", message: "Two tools have this name", effect, help: "Rename one of them." });
  }
  return faults.map((fault) => ({ ...fault, tool: name }));
}

function definitionFaults(definition: JsonObject, modern: boolean): WireFault[] {
  if (definition.inputSchema === undefined) {
    const help = 'Give it one. A tool that takes nothing has `{ type: "object" }`.';
    return [
      { rule: "schema-root-type", message: "The tool is listed with no `inputSchema`", effect: LIST_FAILS, help },
    ];
  }
  const faults = (modern ? ["input"] : ["input", "output"]).flatMap((side): WireFault[] => {
    const schema = definition[`${side}Schema`];
    const problem = isRecord(schema) ? rootProblem(schemaOfJson(schema)) : undefined;
    if (!problem) return [];
    const effect = `Clients${side === "output" ? " up to 2025-11-25" : ""} refuse the whole tool list.`;
    return [{ rule: problem.rule, akin: SCHEMA_RULES, message: `The ${side} schema ${problem.message}`, effect }];
  });
  if (faults.length > 0) return faults;
  // 2026-07-28 asks nothing more of a schema than that it is an object.
  const relaxed = ["inputSchema", "outputSchema"].filter((key) => modern && isRecord(definition[key]));
  const judged = { ...definition, ...Object.fromEntries(relaxed.map((key) => [key, { type: "object" }])) };
  return officialFaults(ToolSchema, judged, "The tool's definition", "Clients refuse the whole tool list.");
}
