// Makers of repairs from the spans that a case marks.
export const DONE = { text: "Done", isError: false };
export const FAILED = { text: "No", isError: true };
export const returns = (result) => (within, at) => ({ kind: "return-result", function: within, at, result });
export const defaults = (more) => (at) => ({ kind: "default-result", at, result: FAILED, ...more });
export const wraps = (from, kinds, more) => (at) => ({
  kind: "wrap",
  at,
  from,
  to: "result",
  kinds: kinds.split(" "),
  ...more,
});
export const flagged = (object) => ({ kind: "set-field", object, name: "isError", value: true });
