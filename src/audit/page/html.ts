/** Markup that is known to be safe. */
export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

export type Content = Html | string | number | false | undefined | readonly Content[];

/** A template in which every value stays text, in an element or in a quoted attribute. */
export function markup(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(parts.reduce((page, part, index) => page + render(values[index - 1]) + part));
}

/** One of our messages, with its `code spans` marked up. */
export function prose(message: string): Content {
  return message.split(/`([^`]+)`/).map((part, index) => (index % 2 ? markup`<code>${part}</code>` : part));
}

/** A list of terms, without those that have nothing to say. */
export function definitions(entries: readonly (readonly [term: string, text: Content])[]): Html {
  return markup`<dl>${entries.map(([term, text]) => !!text && markup`<dt>${term}</dt><dd>${text}</dd>`)}</dl>`;
}

function render(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(render).join("");
  if (typeof content !== "string" && typeof content !== "number") return "";
  return (
    String(content)
      // Marks that reorder text could make code read as other code.
      .replace(/[^\P{Cc}\t\n]|[\u202A-\u202E\u2066-\u2069]/gu, "\uFFFD")
      .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
  );
}
