import { UsageError } from '../../base/errors.ts';
import { plural } from '../../base/text.ts';
import { callOptions } from '../../workflows/call/options.ts';
import { readConfigForProbes } from '../../workflows/context.ts';
import { runDoctor, runLiveDoctor } from '../../workflows/health/doctor/doctor.ts';
import { type Diagnosis, isProblem } from '../../workflows/health/finding.ts';
import { runRehearsal } from '../../workflows/health/rehearsal/rehearsal.ts';
import { verdictReport } from '../../wrapper/call/report.ts';
import { SECONDS } from '../../wrapper/call/request.ts';
import { listModels } from '../../wrapper/models.ts';
import { vendorNamed } from '../../wrapper/vendors/index.ts';
import { failureScreen } from '../cli/call-screen.ts';
import { defineCommand } from '../cli/command.ts';
import {
  isPersonLooking,
  log,
  mark,
  paragraph,
  printJson,
  table,
  tell,
  withoutAsides,
} from '../cli/output.ts';
import { interruptible } from '../cli/signals.ts';
import { outcome } from '../render/adaptive.ts';
import { logFailure } from './call.ts';

const MARKS = { ok: 'good', note: 'look', problem: 'failed' } as const;
/** A person reads these in the place of two checks' names. */
const PLAIN_NAMES: Partial<Record<string, string>> = { agybak: 'backups', wall: 'quota' };
const STATUS_WIDTH = 9;

export const doctorCommand = defineCommand({
  summary: 'Check that everything a call needs is in place',
  example: 'doctor --fix',
  options: {
    fix: { type: 'boolean', describe: "Write agy's agent files, and make the state folder private" },
    live: { type: 'boolean', describe: 'Also test agy with real calls, which spends quota' },
    rehearse: {
      type: 'boolean',
      describe: 'Instead, test that each vendor keeps to its sandbox. This needs no account or quota',
    },
    vendor: {
      type: 'list',
      describe: 'With --rehearse, test only this vendor (default: all that are installed)',
    },
    timeout: {
      ...SECONDS,
      describe: 'Seconds allowed for each check (default: 15), or for each run of --rehearse (default: 90)',
    },
  },
  run({ fix, live, rehearse, vendor, timeout }, { strict, call }) {
    if (rehearse && (fix || live))
      throw new UsageError(`--rehearse does not go with --${fix ? 'fix' : 'live'}`, 'Give one of them.');
    if (vendor && !rehearse)
      throw new UsageError('--vendor needs --rehearse', 'Add --rehearse, or leave --vendor out.');
    const timeoutMs = timeout === undefined ? undefined : timeout * 1000;
    if (rehearse) return interruptible((signal) => runRehearsal(vendor, { timeoutMs, signal }));
    return interruptible((signal) =>
      live
        ? runLiveDoctor({ fix, strict, call, timeoutMs, signal }, log)
        : runDoctor({ fix, strict, timeoutMs, signal }),
    );
  },
  render,
});

function render({ ok, findings, report }: Diagnosis, { rehearse }: { rehearse?: boolean }): string[] {
  const isPerson = isPersonLooking();
  const width = Math.max(...findings.map(({ check }) => check.length)) + 2;
  const indent = ' '.repeat((isPerson ? 2 : STATUS_WIDTH) + width);
  const lead = (check: string, status: keyof typeof MARKS) =>
    isPerson
      ? `${mark(MARKS[status])} ${(PLAIN_NAMES[check] ?? check).padEnd(width)}`
      : status.padEnd(STATUS_WIDTH) + check.padEnd(width);
  const lines = findings.flatMap(({ check, status, message, fix }) => [
    paragraph(message, lead(check, status), indent),
    ...(fix ? [isPerson ? paragraph(withoutAsides(fix), indent) : paragraph(fix, `${indent}fix: `)] : []),
  ]);
  const success = rehearse ? 'Every kind of run that was rehearsed is confined.' : 'Calls can work.';
  const summary = ok ? success : `${plural(findings.filter(isProblem).length, 'problem')} to fix.`;
  return [...lines, '', ...outcome(ok ? 'good' : 'failed', summary), ...(report ? ['', report] : [])];
}

export const modelsCommand = defineCommand({
  summary: 'List the models that you can give to --model',
  example: 'models',
  options: {
    vendor: { ...callOptions.vendor, group: undefined, describe: 'Whose models to list (default: agy)' },
  },
  async run(values) {
    const vendor = vendorNamed(values.vendor);
    const models = await listModels(vendor, await readConfigForProbes());
    if (Array.isArray(models)) return models;
    const report = verdictReport(models, { vendor: vendor.name });
    if (values.json) await printJson(report);
    if (isPersonLooking(process.stderr)) tell(failureScreen(report));
    else logFailure(report);
    return report.exit_code;
  },
  render: (models) => table(models.map(({ id, name }) => [id, name])),
});
