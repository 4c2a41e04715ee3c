import { shellQuote } from './shell.ts';

// These are the texts that tell each scheduler about the daily run.

export interface DailyRun {
  command: string[];
  env: [name: string, value: string][];
}

export const HOUR = 9;
export const MINUTE = 17;

/** Shell code that turns drift's exits 1 and 2 into 0, since they report findings and not a failed job. */
const FORGIVE_FINDINGS = 'code=$?; case $code in 1|2) exit 0;; esac; exit $code';

export const SYSTEMD_TIMER = `[Unit]
Description=Daily check of agy for changes

[Timer]
OnCalendar=*-*-* ${HOUR}:${MINUTE}:00
Persistent=true

[Install]
WantedBy=timers.target
`;

export function systemdService({ command, env }: DailyRun): string {
  // The command runs through sh, because systemd refuses a program whose path has a quote or a backslash.
  const words = ['-c', 'exec "$@"', 'sh', ...command].map((word) => quote(word).replaceAll('$', () => '$$'));
  return `[Unit]
Description=Check agy for changes

[Service]
Type=oneshot
${env.map(([name, value]) => `Environment=${quote(`${name}=${value}`)}`).join('\n')}
ExecStart=/bin/sh ${words.join(' ')}
SuccessExitStatus=1 2
TimeoutStartSec=1h
`;
}

const quote = (word: string) => `"${word.replace(/["\\]/g, '\\$&').replaceAll('%', '%%')}"`;

export const LAUNCHD_LABEL = 'agy-dispatch.drift';

export function launchdPlist({ command, env }: DailyRun): string {
  const words = ['/bin/sh', '-c', `"$@"; ${FORGIVE_FINDINGS}`, 'sh', ...command];
  return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>${string(LAUNCHD_LABEL)}
  <key>ProgramArguments</key>
  <array>
${words.map((word) => `    ${string(word)}`).join('\n')}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
${env.map(([name, value]) => `    <key>${name}</key>${string(value)}`).join('\n')}
  </dict>
  <key>StartCalendarInterval</key>
  <dict>
    <key>Hour</key><integer>${HOUR}</integer>
    <key>Minute</key><integer>${MINUTE}</integer>
  </dict>
</dict>
</plist>
`;
}

export const xmlText = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

const string = (text: string) => `<string>${xmlText(text)}</string>`;

export const CRON_MARK = ' # agy-dispatch drift';

/** The environment is in a script, since some crons refuse a line of over 1,000 characters. */
export function cronScript({ command, env }: DailyRun): string {
  const exports = env.map(([name, value]) => `export ${name}=${shellQuote(value)}\n`).join('');
  return `#!/bin/sh\n${exports}${command.map(shellQuote).join(' ')} >/dev/null\n${FORGIVE_FINDINGS}\n`;
}

/** Cron reads a bare % as a line break. Crons disagree on a backslash before % or \, so `''` is put between them. */
export function cronLine(script: string): string {
  const path = shellQuote(script)
    .replace(/\\(?=[\\%])/g, "\\''")
    .replaceAll('%', '\\%');
  return `${MINUTE} ${HOUR} * * * /bin/sh ${path}${CRON_MARK}\n`;
}
