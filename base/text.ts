import { stripVTControlCharacters } from 'node:util';

/** Somebody else's text as one line that can neither move the cursor nor pass for a line of ours. */
export function printable(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/[\t\n\r\u2028\u2029]+/g, ' ')
    .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '');
}

/** Somebody else's text in Markdown. Backslashes would not stop a forge from linking a bare URL or an @name. */
export function codeSpan(text: string): string {
  // GitHub's parser knows no fence of more than 80 backticks, so a long run is shortened.
  const line = printable(text).replace(/`{41,}/g, `${'`'.repeat(40)}…`);
  const longest = (line.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = '`'.repeat(longest + 1);
  return longest > 0 || line === '' ? `${fence} ${line} ${fence}` : fence + line + fence;
}

export function clip(text: string, length: number): string {
  // V8 would keep all of a huge string alive behind a slice of it, so the slice is copied.
  return text.length > length ? `${Buffer.from(text.slice(0, length - 1))}…` : text;
}

/** Spells one UTF-16 code unit as a JSON escape, such as `\u001b`. */
export function unicodeEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Spells out what a terminal would obey, except tabs and line breaks. JSON stays valid, with the same value. */
export function showControls(text: string): string {
  return text.replace(/(?![\t\n])[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, unicodeEscape);
}

export function endLine(text: string): string {
  return text.endsWith('\n') ? text : `${text}\n`;
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

export function sha256(text: string): string {
  // Loading node:crypto here spares the calls that hash nothing.
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(text).digest('hex');
}
