import { UsageError } from '../../base/errors.ts';
import { optionName } from '../../base/options.ts';
import { basename } from '../../base/os/path.ts';
import { isScheduled, unschedule } from '../../base/os/schedule.ts';
import { printable } from '../../base/text.ts';
import { bookkeep } from '../../base/warnings.ts';
import type { Caller } from '../../workflows/context.ts';
import { checkDrift } from '../../workflows/health/drift/drift.ts';
import {
  type DriftResult,
  errorResult,
  headline,
  reportsToRead,
} from '../../workflows/health/drift/result.ts';
import { schedule } from '../../workflows/health/drift/schedule.ts';
import { markRead } from '../../wrapper/state/drift.ts';
import { defineCommand, type Values } from '../cli/command.ts';
import { fields, isPersonLooking, log, printResult, quote } from '../cli/output.ts';
import { interruptible } from '../cli/signals.ts';
import { item, outcome, place } from '../render/adaptive.ts';

const options = {
  update: { type: 'boolean', describe: 'Run `agy update` first' },
  deep: {
    type: 'boolean',
    describe: 'If agy has a new version, test it with real calls, which spends quota',
  },
  rehearse: {
    type: 'boolean',
    describe: 'If a vendor has a new version, test that it keeps to its sandbox. This spends no quota',
  },
  read: {
    type: 'boolean',
    describe: 'Print the unread reports and mark them read. If none is unread, print the latest',
  },
  schedule: {
    type: 'boolean',
    describe: 'Schedule `drift --update` to run every day, with any --deep or --rehearse that you give',
  },
  unschedule: { type: 'boolean', describe: 'Remove the daily run' },
  dryRun: { type: 'boolean', describe: 'With --schedule or --unschedule, only show what would change' },
} as const;

type Flags = Values<typeof options>;

export const command = defineCommand({
  summary: 'Find what has changed in agy since the last check',
  example: 'drift --schedule --dry-run',
  options,
  describeError: errorResult,
  async run(flags, caller) {
    validate(flags);
    if (flags.schedule) return runSchedule(flags, caller.strict);
    if (flags.unschedule) return runUnschedule(flags);
    return flags.read ? runRead(flags) : runCheck(flags, caller);
  },
});

function validate(flags: Flags): void {
  const mode = (['read', 'unschedule', 'schedule'] as const).find((name) => flags[name]);
  if (!mode && flags.dryRun)
    throw new UsageError(
      '--dry-run needs --schedule or --unschedule',
      'Add one of them, or leave --dry-run out.',
    );
  const allowed = { read: [], unschedule: ['dryRun'], schedule: ['dryRun', 'update', 'deep', 'rehearse'] };
  const extra = mode && Object.keys(flags).find((name) => ![mode, 'json', ...allowed[mode]].includes(name));
  if (extra)
    throw new UsageError(`--${mode} does not go with --${optionName(extra, {})}`, 'Give one of them.');
}

async function runCheck({ update, deep, rehearse, json }: Flags, { strict, call }: Caller): Promise<number> {
  const result = await interruptible((signal) =>
    checkDrift({ update, deep, rehearse, strict, call, signal, announce: log }),
  );
  const shown = await printResult(result, json, render);
  if (shown && process.stdout.isTTY && result.report) await markSeen(result.report);
  return result.exit_code;
}

function render(result: DriftResult): string[] {
  const { changes, version, report, unread_report } = result;
  const earlier = unread_report !== report && unread_report;
  return [
    ...outcome(
      result.exit_code === 0 ? 'good' : result.exit_code === 1 ? 'failed' : 'look',
      headline(result),
    ),
    ...changes.flatMap(({ severity, message, detail, fix }) => [
      item(severity === 'act' ? 'look' : undefined, severity.padEnd(6), `${message}.${fix ? ` ${fix}` : ''}`),
      ...(detail ? quote(detail) : []),
    ]),
    ...fields(
      {
        agy: version,
        report: report && place(report),
        unread: earlier ? `${place(earlier)} (see \`drift --read\`)` : null,
      },
      isPersonLooking() ? '  ' : '',
    ),
  ];
}

async function runRead({ json }: Flags): Promise<number> {
  const reports = reportsToRead();
  const shown = await printResult({ exit_code: 0, reports }, json, () =>
    reports.length > 0
      ? reports.flatMap(({ text }) => text.split('\n').map(printable))
      : ['There is no report yet. Run `agy-dispatch drift`.'],
  );
  if (shown) for (const { path } of reports) await markSeen(path);
  return 0;
}

const markSeen = (path: string) => bookkeep('mark the report as read', () => markRead(basename(path)));

async function runSchedule(
  { deep, rehearse, json, dryRun = false }: Flags,
  strict?: boolean,
): Promise<number> {
  const { scheduler, units } = await schedule({ deep, rehearse, strict, dryRun });
  await printResult({ exit_code: 0, dry_run: dryRun, scheduler, units }, json, () =>
    dryRun
      ? units.flatMap(({ path, text }) => [`# ${path ?? 'crontab'}`, text])
      : [
          ...outcome('good', `Scheduled daily with ${scheduler}.`),
          ...units.map(({ path }) => `  ${place(path ?? 'a crontab line')}`),
        ],
  );
  return 0;
}

async function runUnschedule({ json, dryRun = false }: Flags): Promise<number> {
  const wasScheduled = await isScheduled();
  const removed = dryRun ? [] : await unschedule();
  await printResult({ exit_code: 0, dry_run: dryRun, was_scheduled: wasScheduled, removed }, json, () => {
    if (!wasScheduled) return ['No daily run is scheduled.'];
    return dryRun
      ? ['The daily run would be removed.']
      : removed.flatMap((what) => outcome('good', `Removed ${place(what)}`));
  });
  return 0;
}
