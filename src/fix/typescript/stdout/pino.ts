import { Node, type ObjectLiteralExpression } from "../morph.ts";
import { Declined } from "../../speller.ts";
import { field, object } from "../code.ts";
import { argumentsOf, setField, setOption } from "../fields.ts";
import { alternatives } from "../names.ts";
import type { Rewrite } from "../rewrite.ts";
import { bare, calleeName, type Invocation, isInvocation, isNothing, stringValue, valueOf } from "../syntax.ts";
import { redirectValue, stderr } from "./streams.ts";

/** The transports that print to stdout unless they are given a destination. */
const PRINTING_TARGET = /^pino(?:-pretty|\/file)$/;

export function redirectPino(rewrite: Rewrite, creation: Invocation): void {
  if (/^(?:destination|transport|multistream)$/.test(calleeName(creation)))
    return redirectDestination(rewrite, creation);
  const [first, second] = argumentsOf(creation);
  if (!first) return rewrite.add(creation, stderr(creation));

  const options = alternatives(first);
  const literals = options.filter(Node.isObjectLiteralExpression);
  if (literals.length === 0 && !second) return redirectDestination(rewrite, first);
  // A stream argument is ignored where there is a transport, so options that may go either way need both changes.
  const alwaysTransports = literals.map((literal) => redirectTransports(rewrite, literal)).every(Boolean);
  if (alwaysTransports && literals.length === options.length) return;
  if (second) redirectDestination(rewrite, second);
  else rewrite.add(creation, stderr(creation));
}

/** Redirects the transports that pino's options may have, and says whether they always have one. */
export function redirectTransports(rewrite: Rewrite, options: ObjectLiteralExpression): boolean {
  for (const spread of options.getProperties().filter(Node.isSpreadAssignment)) {
    for (const part of alternatives(spread.getExpression())) {
      if (Node.isObjectLiteralExpression(part)) redirectTransports(rewrite, part);
    }
  }
  const transport = valueOf(options, "transport");
  const choices = transport ? alternatives(transport) : [];
  for (const choice of choices) redirectTarget(rewrite, choice);
  return choices.length > 0 && choices.every(Node.isObjectLiteralExpression);
}

function redirectTarget(rewrite: Rewrite, transport: Node): void {
  if (Node.isSpreadElement(transport))
    return alternatives(transport.getExpression()).forEach((each) => redirectTarget(rewrite, each));
  if (Node.isArrayLiteralExpression(transport))
    return transport
      .getElements()
      .flatMap(alternatives)
      .forEach((each) => redirectTarget(rewrite, each));
  if (!Node.isObjectLiteralExpression(transport)) return;
  const several = valueOf(transport, "targets") ?? valueOf(transport, "pipeline");
  if (several) return alternatives(several).forEach((each) => redirectTarget(rewrite, each));

  const target = valueOf(transport, "target");
  if (!target || !alternatives(target).every((each) => PRINTING_TARGET.test(stringValue(each) ?? ""))) return;
  const options = valueOf(transport, "options");
  if (!options) return setField(rewrite, transport, "options", object(field("destination", "2")));
  redirectOption(rewrite, options, "destination");
}

/** Sets a destination that is missing, redirects one that is stdout, and leaves a file alone. */
function redirectOption(rewrite: Rewrite, options: Node, name: string): void {
  for (const literal of alternatives(options)) {
    if (!Node.isObjectLiteralExpression(literal)) throw new Declined("the logger's options are built elsewhere");
    const destination = valueOf(literal, name);
    if (!destination) setField(rewrite, literal, name, "2");
    else for (const value of alternatives(destination)) redirectValue(rewrite, value);
  }
}

function redirectDestination(rewrite: Rewrite, destination: Node): void {
  for (const stream of alternatives(destination)) {
    if (redirectValue(rewrite, stream)) continue;
    if (isNothing(stream)) rewrite.replace(stream, stderr(stream));
    else if (Node.isArrayLiteralExpression(stream))
      for (const each of stream.getElements()) redirectDestination(rewrite, each);
    else if (Node.isObjectLiteralExpression(stream))
      redirectDestination(rewrite, valueOf(stream, "stream") ?? stream.getParent());
    else if (isInvocation(stream)) redirectBuilder(rewrite, stream);
  }
}

function redirectBuilder(rewrite: Rewrite, builder: Invocation): void {
  const name = calleeName(builder);
  const [argument] = argumentsOf(builder);
  if (/pretty/i.test(name)) {
    if (argument) redirectOption(rewrite, argument, "destination");
    else setOption(rewrite, builder, 0, "destination", "2");
  } else if (name === "destination") {
    if (!argument) rewrite.add(builder, "2");
    else if (Node.isObjectLiteralExpression(bare(argument)))
      redirectOption(rewrite, argument, valueOf(bare(argument) as ObjectLiteralExpression, "fd") ? "fd" : "dest");
    else redirectDestination(rewrite, argument);
  } else if (name === "transport" && argument) {
    for (const transport of alternatives(argument)) redirectTarget(rewrite, transport);
  } else if (name === "multistream" && argument) {
    redirectDestination(rewrite, argument);
  }
}
