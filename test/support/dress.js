/** Ways in which people really save a file. Each adds two lines at the top and leaves the program as it is. */
export const DRESSES = {
  "a BOM, CRLF and non-ASCII text": (text) => `\uFEFF// Größe 大きさ 📏\n\n${text}`.replaceAll("\n", "\r\n"),
  "a shebang": (text) => `#!/usr/bin/env node\n\n${text}`,
};

export function dressFiles(files, dress) {
  return Object.fromEntries(Object.entries(files).map(([file, text]) => [file, dress(text)]));
}

export function dressFixture(fixture, dress) {
  const expected = fixture.expected.map((mark) => ({ ...mark, line: mark.line + 2 }));
  return { ...fixture, files: dressFiles(fixture.files, dress), expected };
}
