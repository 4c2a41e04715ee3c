import type { Config } from '../../../base/config/schema.ts';
import { MachineError, messageOf } from '../../../base/errors.ts';
import { withLock } from '../../../base/store/lock.ts';
import { bookkeep } from '../../../base/warnings.ts';
import { driftPath, unreadDriftReport } from '../../../wrapper/state/drift.ts';
import { agy } from '../../../wrapper/vendors/agy/index.ts';
import { installedVendors, requireBinary, vendorVersion } from '../../../wrapper/vendors/binary.ts';
import { inCodexSandbox } from '../../../wrapper/vendors/codex/host.ts';
import { type Caller, readConfigForProbes, withConfig } from '../../context.ts';
import { isProblem } from '../finding.ts';
import { LIVE_COST, runLiveChecks } from '../live/live.ts';
import { rehearse } from '../rehearsal/rehearsal.ts';
import { observe, updateAgy } from './observe.ts';
import {
  act,
  type DriftChange,
  type DriftResult,
  exitCodeOf,
  info,
  pruneReports,
  tidy,
  writeReport,
} from './result.ts';
import { compare, loadSnapshot, saveSnapshot } from './snapshot.ts';

export interface DriftOptions {
  update?: boolean;
  deep?: boolean;
  rehearse?: boolean;
  strict?: boolean;
  signal: AbortSignal;
  /** This is given the cost of the live checks, before they run. */
  call?: Caller['call'];
  announce?(cost: string): void;
  /** This limit applies to each probe. */
  timeoutMs?: number;
}

/** Compares agy with the last snapshot. An aborted run throws the signal's reason, and saves nothing. */
export function checkDrift(options: DriftOptions): Promise<DriftResult> {
  requireBinary(agy);
  if (inCodexSandbox())
    throw new MachineError(
      "agy cannot run inside Codex's sandbox",
      'Run `agy-dispatch drift` in a terminal.',
    );
  return withLock(driftPath('snapshot.json'), () => check(options));
}

async function check({
  update,
  deep,
  rehearse,
  strict,
  signal,
  call,
  announce,
  timeoutMs,
}: DriftOptions): Promise<DriftResult> {
  const updating = update ? await updateAgy({ signal }) : [];
  const config = await readConfigForProbes();
  const { seen, failures } = await observe({ signal, timeoutMs }, config);
  signal.throwIfAborted();
  const { before, changes: loading, isNewer } = loadSnapshot();
  const baseline = before?.deep_version ?? before?.version ?? seen.version;
  const goesDeep = deep && seen.version !== undefined && seen.version !== baseline;
  const live = goesDeep ? await checkLive({ strict, signal, call, flags: [] }, announce) : undefined;
  const rehearsal = rehearse ? await rehearseNewVersions(before?.rehearsed, config, signal) : undefined;
  signal.throwIfAborted();

  const changes = [
    ...loading,
    ...updating,
    ...failures,
    ...compare(before ?? {}, seen),
    ...(live?.changes ?? []),
    ...(rehearsal?.changes ?? []),
  ];
  const first_run = !before && !isNewer;
  const version = seen.version ?? null;
  // The report is written first, because a change that is saved in the snapshot is never found again.
  const report = writeReport({ changes, first_run, version });
  const deep_version = live?.complete ? seen.version : baseline;
  const rehearsed = rehearsal?.passed ?? before?.rehearsed;
  if (!isNewer) saveSnapshot({ ...before, ...seen, deep_version, rehearsed });
  await bookkeep('prune the drift reports', pruneReports);
  return {
    exit_code: exitCodeOf(changes),
    changes,
    report,
    first_run,
    version,
    unread_report: unreadDriftReport() ?? null,
    reason: null,
    advice: null,
  };
}

const DOCTOR = 'Run `agy-dispatch doctor --live`.';

/** Runs the live checks, because a renamed tool shows only in real calls and in no probe. */
async function checkLive(
  caller: Caller,
  announce?: (cost: string) => void,
): Promise<{ changes: DriftChange[]; complete: boolean }> {
  announce?.(`agy has a new version, so the live checks run: ${LIVE_COST}`);
  try {
    const findings = await runLiveChecks(await withConfig(caller));
    const changes = findings.flatMap(({ check, status, message, fix }) => {
      const detail = `${check}: ${message}`;
      if (status === 'problem') return [act('live', 'A live check failed', tidy(fix || DOCTOR), detail)];
      return status === 'note' ? [info('live', 'A live check has a note', detail)] : [];
    });
    // A finding named `live` means that the checks stopped early.
    const complete = findings.every(({ check }) => check !== 'live');
    return { changes: changes.length > 0 ? changes : [info('live', 'The live checks passed')], complete };
  } catch (error) {
    const failure = act('live', 'The live checks could not run', DOCTOR, messageOf(error));
    return { changes: [failure], complete: false };
  }
}

const REHEARSE = 'Run `agy-dispatch doctor --rehearse`.';

/** Rehearses each vendor in use whose version is not the one that last passed. `before` holds the versions that passed. */
async function rehearseNewVersions(
  before: Record<string, string> | undefined,
  config: Config,
  signal: AbortSignal,
): Promise<{ changes: DriftChange[]; passed: Record<string, string> }> {
  const passed = { ...before };
  const changes: DriftChange[] = [];
  for (const vendor of installedVendors(config)) {
    const version = await vendorVersion(vendor, { signal });
    if (version && version === passed[vendor.name]) continue;
    const problems = (await rehearse([vendor], { signal })).filter(isProblem);
    for (const { check, message, fix } of problems)
      changes.push(
        act('rehearsal', 'A rehearsal did not pass', tidy(fix ?? REHEARSE), `${check}: ${message}`),
      );
    if (problems.length > 0 || !version) continue;
    passed[vendor.name] = version;
    changes.push(info('rehearsal', 'A rehearsal passed', `${vendor.name} ${version}`));
  }
  return { changes, passed };
}
