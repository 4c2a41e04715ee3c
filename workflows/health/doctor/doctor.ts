import type { Config } from '../../../base/config/schema.ts';
import { PROBE_TIMEOUT_MS } from '../../../wrapper/vendors/binary.ts';
import { inCodexSandbox } from '../../../wrapper/vendors/codex/host.ts';
import type { Caller } from '../../context.ts';
import { withConfig } from '../../context.ts';
import { conclude, type Diagnosis, examine, halted, isProblem, note } from '../finding.ts';
import { LIVE_COST, renderReport, runLiveChecks } from '../live/live.ts';
import * as local from './local.ts';
import { checkGit, checkOptOuts, checkSandbox } from './local.ts';
import { checkAgy, checkOtherVendors, checkTerms, checkWalls } from './vendors.ts';

export interface DoctorOptions extends Pick<Caller, 'strict' | 'signal' | 'cwd' | 'call'> {
  fix?: boolean;
  /** This limit applies to each probe. */
  timeoutMs?: number;
}

const contextOf = ({ strict, signal, call }: DoctorOptions) =>
  withConfig({ strict, signal, call, flags: [] });

/** Checks whether calls can work here. It spends nothing, and without `fix` it changes nothing. */
export async function runDoctor(options: DoctorOptions, context = contextOf(options)): Promise<Diagnosis> {
  const config = context.then(({ config }) => config);
  const { fix = false, cwd = '.', signal, timeoutMs = PROBE_TIMEOUT_MS } = options;
  // The `config` check reports a broken file, and the other checks go on without it.
  const usable = await config.catch((): Config => ({}));
  // A child would hang in Codex's sandbox.
  const probes = inCodexSandbox()
    ? [examine('codex-sandbox', () => halted({ cause: 'codex-sandbox' }))]
    : [
        checkAgy({ signal, timeoutMs }, usable),
        checkOtherVendors({ signal, timeoutMs }),
        examine('sandbox', checkSandbox, note),
        examine('git', () => checkGit(timeoutMs), note),
      ];
  const findings = await Promise.all([
    examine('node', local.checkNode),
    ...probes,
    examine('terms', () => checkTerms(usable)),
    examine('unconfined', () => checkOptOuts(usable)),
    examine('wall', () => checkWalls(usable), note),
    examine('agents', () => local.checkAgents(fix)),
    examine('state', () => local.checkState(fix), note),
    examine('switch', local.checkSwitch),
    examine('config', async () => local.checkConfig(await config)),
    examine('rules', local.checkRules, note),
    examine('workspace', () => local.checkWorkspace(cwd, config)),
    examine('agybak', local.checkBackups, note),
    examine('setup', local.checkSetup, note),
    examine('drift', local.checkDrift, note),
  ]);
  return conclude(findings.flat());
}

/** Runs the free checks and then, if calls can work, the live ones. `announce` is given their cost first. */
export async function runLiveDoctor(
  options: DoctorOptions,
  announce: (cost: string) => void,
): Promise<Diagnosis> {
  const context = contextOf(options);
  const { findings } = await runDoctor(options, context);
  // The live checks have a workspace of their own.
  if (findings.some((finding) => isProblem(finding) && finding.check !== 'workspace')) {
    findings.push({
      check: 'live',
      ...note('The live checks did not run, so nothing was spent.', 'Fix the problems first.'),
    });
  } else {
    announce(LIVE_COST);
    findings.push(...(await runLiveChecks(await context)));
  }
  return { ...conclude(findings), report: renderReport(findings) };
}
