// A string is matched first, so that a `#` or `//` inside one starts no comment. Neither need be closed.
const STRING = String.raw`"(?:[^"\\\n]|\\.){0,2000}"?|'(?:[^'\\\n]|\\.){0,2000}'?`;
const SLASH_COMMENT = new RegExp(
  String.raw`${STRING}|\x60[^\x60]{0,2000}\x60?|\\.|(//.*|/\*[^]{0,2000}?\*/)`,
  "g",
);
const HASH_COMMENT = new RegExp(String.raw`${STRING}|(?<!\S)(#(?!!).*)`, "g");
const USES_SLASHES = /\.(?:[cm]?[jt]sx?|jsonc?|go|rs|java|swift|kt|cs|c|cpp|php)$/i;

export const PROSE = /\.(?:md|markdown|txt|rst)$/i;

/** Every line stays where it was. */
export function withoutComments(name: string, text: string): string {
  const code = text.replace(/^\ufeff/, "");
  const slashes = USES_SLASHES.test(name) || /^#!.{0,80}\b(?:node|deno|bun)\b/.test(code);
  return code.replace(slashes ? SLASH_COMMENT : HASH_COMMENT, (whole, comment: string | undefined) =>
    comment === undefined ? whole : comment.replace(/[^\n]/g, ""),
  );
}
