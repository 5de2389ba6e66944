import { createContext, Script } from "node:vm";
import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { isRecord } from "../../project/json.ts";
import { causeOf } from "../../model/user-error.ts";

/** Says what is wrong with a value, or nothing when it fits. */
export type Validate = (json: unknown) => string | undefined;

export interface Validator {
  /** Accepts everything when the schema could not be compiled. */
  readonly validate: Validate;
  readonly broken?: string;
}

const TIME_LIMIT_MS = 2000;
const context = createContext({});
const runJob = new Script("job()");

/** Runs work on a server's schema, whose patterns can take for ever. Undefined when it throws or runs out of time. */
export function bounded<Result>(job: () => Result): Result | undefined {
  context.job = job;
  try {
    return runJob.runInContext(context, { timeout: TIME_LIMIT_MS }) as Result;
  } catch {
    return undefined;
  }
}

/** Compiles a schema as leniently as the official clients do. A remote `$ref` is never fetched: it breaks the schema. */
export function validatorOf(schema: unknown, name: string): Validator {
  if (!isRecord(schema)) return { validate: () => undefined };
  // `$async` is a keyword of the validator's own, which would turn its verdict into a promise.
  const { $schema, $async: _async, ...body } = schema;
  const text = JSON.stringify(body);
  // The watchdog costs more than most validations, so only schemas that can take long get one.
  const run = /"(pattern|patternProperties|format|uniqueItems|\$\w*[rR]ef)":/.test(text)
    ? bounded
    : (job: () => boolean) => job();
  const isCurrent = typeof $schema === "string" ? $schema.includes("2020-12") : !/"items":\[/.test(text);
  const ajv = new (isCurrent ? Ajv2020 : Ajv)({ strict: false, validateSchema: false, meta: false, logger: false });
  formats.default(ajv);
  try {
    const fits = ajv.compile(body);
    let usable = true;
    return {
      validate(json) {
        const verdict = usable ? run(() => fits(json)) : undefined;
        usable = verdict !== undefined;
        if (verdict !== false) return undefined;
        const extra: unknown = fits.errors?.[0]?.params.additionalProperty;
        return (
          ajv.errorsText(fits.errors?.slice(0, 1), { dataVar: name }) + (extra ? ` (${JSON.stringify(extra)})` : "")
        );
      },
    };
  } catch (error) {
    return { validate: () => undefined, broken: causeOf(error) };
  }
}
