import { type Options, optionName } from './options.ts';
import { shellQuote } from './os/shell.ts';

/** The flags that would make this request again, each with its value, ready for a shell. */
export function spellFlags(options: Options, request: Record<string, unknown>): string[] {
  return Object.entries(options).flatMap(([key, option]) => {
    const name = optionName(key, option);
    const given = request[key] ?? [];
    const values = option.type === 'commas' && request[key] ? [String(given)] : [given].flat();
    return values.flatMap((value) => {
      if (typeof value === 'boolean')
        return value ? `--${name}` : 'negatable' in option ? `--no-${name}` : [];
      return `--${name}${String(value).startsWith('-') ? '=' : ' '}${onOneLine(String(value))}`;
    });
  });
}

/** Advice is printed as one line, so a word that has several is spelled with escapes. */
const onOneLine = (word: string) =>
  word.includes('\n') ? `$'${word.replace(/['\\]/g, '\\$&').replace(/\r?\n/g, '\\n')}'` : shellQuote(word);
