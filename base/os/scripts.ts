import { standardPath } from './path.ts';
import { shellQuote } from './shell.ts';
import { IS_WINDOWS } from './system.ts';
import { companions } from './windows/companions.js';
import { type Launcher, nodeLauncher, UNINSTALLED, type Versions } from './windows/launcher.ts';

/** The files of a launcher, each with what follows the launcher's own name. The first is the launcher itself. */
export const launcherFiles = (launcher: Launcher): [extension: string, text: string][] =>
  IS_WINDOWS
    ? [['', nodeLauncher(launcher, shellQuote(standardPath(process.execPath)))], ...companions(launcher.mark)]
    : [['', launcherScript(launcher)]];

/**
 * A shell script that starts agy-dispatch with this Node, or else with the one on PATH.
 * With neither, the program itself says what it needs.
 */
function launcherScript({ mark, program }: Launcher): string {
  return `#!/bin/sh
${mark}
${typeof program === 'string' ? `program=${shellQuote(program)}` : findNewest(program)}
if [ ! -f "$program" ]; then
  echo '${UNINSTALLED}' "$0" >&2
  exit 4
fi
node=${shellQuote(process.execPath)}
[ -x "$node" ] || node=$(command -v node) || exec "$program" "$@"
exec "$node" "$program" "$@"
`;
}

function findNewest({ versionsIn, unless }: Versions): string {
  const folders = versionsIn.map((folder) => `${shellQuote(folder)}/[0-9]*`);
  return `newest=$(for folder in ${folders.join(' ')}; do
  [ -e "$folder"/${shellQuote(unless)} ] && continue
  [ -f "$folder/bin/agy-dispatch" ] && printf '%s %s\\n' "\${folder##*/}" "$folder"
done | sort -t. -k1,1n -k2,2n -k3,3n | tail -n 1)
program=\${newest#* }/bin/agy-dispatch`;
}

const HEADER =
  '#!/bin/sh\n# Written by `agy-dispatch hook install`; `agy-dispatch hook remove` removes it.\n';
const OWN_LINE = /^exec (?:[\w@+:,./-]+|"[^"$`]+"|(?:'[^']*'|\\')+) review check[ a-z-]*(?:"\$@")?\n$/;

/** The shell line that runs `command`. With `passesArguments`, it hands on what Git gave the hook. */
export const hookLine = (command: string[], passesArguments: boolean): string =>
  command.map(shellQuote).join(' ') + (passesArguments ? ' "$@"' : '');

export const hookScript = (line: string): string => `${HEADER}exec ${line}\n`;

/** A hook that runs its namesake in the folder above, if there is one, as husky's own do. */
export const FORWARDING_HOOK = `#!/bin/sh
hook="\${0%/*}/../\${0##*/}"
[ ! -f "$hook" ] || exec sh -e "$hook" "$@"
`;

/** Opens a copy of stdin twice: once for the rest of the script, and once as descriptor 9. */
const SHARE_STDIN = 'refs=$(mktemp) && cat >"$refs" && exec <"$refs" 9<"$refs" && rm "$refs"';
const PUSH_CHECK = / review check .*--pushed/;

/** The line as a part of a longer script, which must stop when the line fails, and may need stdin too. */
export const lineToAdd = (line: string, readsStdin: boolean): string =>
  readsStdin ? `${SHARE_STDIN} && ${line} <&9 || exit` : `${line} || exit`;

/** A script's lines, less its comments and those that only set up the shell or husky. */
const commandsOf = (script: string) =>
  script
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => !/^(?:$|#|set [-+]\w+(?: \w+)?$|\. .*husky\.sh"?$)/.test(line));

/** Whether nothing in a pre-push hook can read stdin before the check does. */
export function checksFirst(script: string): boolean {
  const [first = ''] = commandsOf(script);
  const at = first.search(PUSH_CHECK);
  return at >= 0 && !/[;&|`]|\$\(/.test(first.slice(0, at).replace(`${SHARE_STDIN} && `, ''));
}

/** Whether the check uses up stdin, and Git LFS then reads what is left of it. */
export function starvesLfs(script: string): boolean {
  const direct = commandsOf(script).filter((line) => !/<|(?<!\|)\|(?!\|)/.test(line));
  const check = direct.findIndex((line) => PUSH_CHECK.test(line));
  return check >= 0 && direct.slice(check + 1).some((line) => /\bgit[ -]lfs pre-push/.test(line));
}

/** A hook of ours to which somebody has added a line is theirs. */
export function isOwnHook(saved: string): boolean {
  const text = saved.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  return text.startsWith(HEADER) && OWN_LINE.test(text.slice(HEADER.length));
}
