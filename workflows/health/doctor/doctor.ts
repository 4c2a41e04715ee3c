import * as z from 'zod/mini';
import type { Config } from '../../../base/config/schema.ts';
import { PROBE_TIMEOUT_MS } from '../../../wrapper/vendors/binary.ts';
import { inCodexSandbox } from '../../../wrapper/vendors/codex/host.ts';
import { withConfig } from '../../context.ts';
import { type DoctorFinding, examine, findingSchema, isProblem, note } from '../finding.ts';
import { LIVE_COST, renderReport, runLiveChecks } from '../live/live.ts';
import * as local from './local.ts';
import { checkGit, checkOptOuts, checkSandbox } from './local.ts';
import { checkAgy, checkOtherVendors, checkTerms, checkWalls, codexSandbox } from './vendors.ts';

export const doctorSchema = z.object({
  ok: z.boolean(),
  exit_code: z.int(),
  findings: z.array(findingSchema),
  /** With `--live`: Markdown for a bug report. */
  report: z.optional(z.string()),
});

export type Diagnosis = z.infer<typeof doctorSchema>;

export interface DoctorOptions {
  fix?: boolean;
  strict?: boolean;
  cwd?: string;
  signal?: AbortSignal;
  /** This limit applies to each probe. */
  timeoutMs?: number;
}

const configOf = async ({ strict }: DoctorOptions) => (await withConfig({ strict, flags: [] })).config;

/** Checks whether calls can work here. It spends nothing, and without `fix` it changes nothing. */
export async function runDoctor(options: DoctorOptions, config = configOf(options)): Promise<Diagnosis> {
  const { fix = false, cwd = '.', signal, timeoutMs = PROBE_TIMEOUT_MS } = options;
  // The `config` check reports a broken file, and the other checks go on without it.
  const usable = await config.catch((): Config => ({}));
  // A child would hang in Codex's sandbox.
  const probes = inCodexSandbox()
    ? [examine('codex-sandbox', codexSandbox)]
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
  const config = configOf(options);
  const { findings } = await runDoctor(options, config);
  // The live checks have a workspace of their own.
  if (findings.some((finding) => isProblem(finding) && finding.check !== 'workspace')) {
    findings.push({
      check: 'live',
      ...note('The live checks did not run, so nothing was spent.', 'Fix the problems first.'),
    });
  } else {
    announce(LIVE_COST);
    findings.push(...(await runLiveChecks({ config: await config, flags: [], signal: options.signal })));
  }
  return { ...conclude(findings), report: renderReport(findings) };
}

function conclude(findings: DoctorFinding[]): Diagnosis {
  const ok = !findings.some(isProblem);
  return { ok, exit_code: ok ? 0 : 1, findings };
}
