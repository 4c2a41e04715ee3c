import {
  clearScreenDown,
  createInterface,
  cursorTo,
  emitKeypressEvents,
  type Key,
  moveCursor,
} from 'node:readline';
import { PassThrough } from 'node:stream';

const MARK_PASTES = '\x1b[?2004h';
const UNMARK_PASTES = '\x1b[?2004l';
/** Readline holds one line, so this sign stands for a pasted line break. */
const BREAK = '↵';

interface Listeners {
  onMessage(text: string): void;
  onLeave(): void;
}

export interface Prompt {
  /** What has been typed and not yet sent. */
  text(): string;
  /** Adds lines to what has scrolled by, and replaces the lines that stay just above the typing. */
  show(news: string[], footer: string[]): void;
  /** Removes the footer and the typing, and gives the terminal back. */
  close(): void;
}

/** Lets a person type messages at the foot of a terminal. Readline edits and draws, and we handle Enter and pastes. */
export function openPrompt(
  { onMessage, onLeave }: Listeners,
  stdin = process.stdin,
  stdout = process.stdout,
): Prompt {
  const readline = createInterface({ input: new PassThrough(), output: stdout, terminal: true });
  let paste: string | undefined;
  const text = () => (readline.line + (paste ?? '')).replaceAll(BREAK, '\n');

  function onKey(typed = '', key: Key): void {
    if (key.ctrl && (key.name === 'c' || key.name === 'd')) onLeave();
    else if (key.name === 'paste-start') paste = '';
    else if (paste !== undefined) takePasted(paste + typed, key.name === 'paste-end');
    else if (key.name === 'return' || key.name === 'enter') send();
    // Ctrl-Z would leave the shell with a terminal that marks pastes.
    else if (!key.ctrl || key.name !== 'z') readline.write(harmless(typed), key);
  }

  function takePasted(soFar: string, hasEnded: boolean): void {
    paste = hasEnded ? undefined : soFar;
    if (hasEnded) readline.write(harmless(soFar));
  }

  function send(): void {
    const message = text();
    for (const name of ['e', 'u']) readline.write('', { ctrl: true, name });
    if (message.trim()) onMessage(message);
  }

  /** Erases the footer and the typing, and says how many rows the cursor went up. */
  function erase(): number {
    const { rows } = readline.getCursorPos();
    moveCursor(stdout, 0, -rows);
    cursorTo(stdout, 0);
    clearScreenDown(stdout);
    return rows;
  }

  const unmark = () => stdout.write(UNMARK_PASTES);
  // A terminal that has been closed fails every read and write.
  stdout.on('error', onLeave);
  readline.on('error', onLeave);
  emitKeypressEvents(stdin);
  stdin.on('error', onLeave).on('end', onLeave).on('keypress', onKey).setRawMode(true);
  process.once('exit', unmark);
  stdout.write(MARK_PASTES);
  readline.prompt();

  return {
    text,
    show(news, footer) {
      const prompt = [...footer, '> '].join('\n');
      if (news.length === 0 && prompt === readline.getPrompt()) return;
      // Readline begins by going up as many rows as it last drew, so it must find that many below the news.
      if (news.length > 0) {
        const rows = erase();
        stdout.write(news.join('\n') + '\n'.repeat(rows + 1));
      }
      readline.setPrompt(prompt);
      readline.prompt(true);
    },
    close() {
      erase();
      readline.close();
      process.off('exit', unmark);
      unmark();
      stdin.off('keypress', onKey).setRawMode(false).pause();
    },
  };
}

/** Readline echoes what it is given, so nothing that could command the terminal may reach it. */
const harmless = (text: string) =>
  text.replace(/\r\n?|[\n\u2028\u2029]/g, BREAK).replace(/(?!\t)[\p{Cc}\p{Bidi_Control}]/gu, '');
