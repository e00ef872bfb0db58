import { hexDigits } from './words';

/** Text from a file, with the characters that a terminal would act on written out. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${hexDigits(character.charCodeAt(0), 2)}`,
  );
}

/** A spreadsheet runs a cell that starts with one of these signs as a formula; an apostrophe in front keeps it text. */
export function spreadsheetText(text: string): string {
  return /^-\d+(\.\d+)?$/.test(text) ? text : printable(text).replace(/^\s*[=+\-@＝＋－＠]/, "'$&");
}

/** Text from a file as one word of a shell command. */
export function shellWord(text: string): string {
  return /^[\w./+:=-]+$/.test(text) ? text : `'${printable(text).replaceAll("'", "'\\''")}'`;
}

/** JSON that is also safe to print on a terminal. A `replacer` makes it slower. */
export function json(value: unknown, replacer?: (key: string, value: unknown) => unknown): string {
  return printable(JSON.stringify(value, replacer));
}
