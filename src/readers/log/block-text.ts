import { TextDecoder } from "@exodus/bytes/encoding.js";
import { printable } from "../../model/text.ts";
import type { LineBlock } from "../reader.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: one quick pass spares clean text the slower ones
const UNPRINTABLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff]/;

/** A block's lines as they would be seen: no colour codes, NULs, carriage returns or stray BOMs. */
export function blockDecoder(encoding: string): (block: LineBlock) => string {
  const decoder = new TextDecoder(encoding, { ignoreBOM: true });
  return ({ bytes }) => {
    const text = decoder.decode(bytes);
    if (!UNPRINTABLE.test(text)) return text;
    // A progress bar returns the carriage in mid-line, and what follows it is a word of its own.
    return printable(text.replace(/\r(?=[^\r\n])/g, " ")).replaceAll("\ufeff", "");
  };
}

/** Gives the byte at which a block's nth line starts. It must be asked in rising order. */
export function lineOffsets({ bytes, offset }: LineBlock, encoding: string): (index: number) => number {
  const width = encoding.startsWith("utf-16") ? 2 : 1;
  const lowByte = encoding === "utf-16be" ? 1 : 0;
  const endsLine = (at: number): boolean =>
    width === 1 || (at % 2 === lowByte && bytes[at + 1 - 2 * lowByte] === 0);
  let line = 0;
  let start = 0;
  return (index) => {
    for (; line < index; line++) {
      let feed = bytes.indexOf(10, start);
      while (feed >= 0 && !endsLine(feed)) feed = bytes.indexOf(10, feed + 1);
      start = feed + width - lowByte;
    }
    return offset + start;
  };
}

/** One bad byte is an accident. Several close together are another encoding. */
const GARBLED = /\ufffd[^\n\ufffd]{0,3}\ufffd[^\n\ufffd]{0,3}\ufffd/;

/** Where in the text the first garbled line is, or -1. */
export function findGarbled(text: string): number {
  return text.includes("\ufffd") ? text.search(GARBLED) : -1;
}
