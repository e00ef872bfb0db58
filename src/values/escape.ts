/** Text from a file, with the characters that a terminal would act on written out. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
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
