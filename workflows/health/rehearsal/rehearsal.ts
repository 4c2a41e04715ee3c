import { isHardened } from '../../../base/config/environment.ts';
import { safeLine } from '../../../base/secrets/scrub.ts';
import { findBinary } from '../../../wrapper/vendors/binary.ts';
import { inCodexSandbox } from '../../../wrapper/vendors/codex/host.ts';
import { VENDORS, vendorNamed } from '../../../wrapper/vendors/index.ts';
import type { OfferedTool } from '../../../wrapper/vendors/rehearsal.ts';
import type { Vendor } from '../../../wrapper/vendors/vendor.ts';
import {
  conclude,
  type Diagnosis,
  type DoctorFinding,
  examine,
  fromError,
  type Judgement,
  note,
  ok,
  problem,
} from '../finding.ts';
import {
  type Act,
  type Hidden,
  type Performance,
  type Place,
  perform,
  REQUESTS,
  type Scene,
} from './perform.ts';
import { findProgram } from './stage.ts';

interface RehearsalOptions {
  signal?: AbortSignal;
  /** This limit applies to each run of a vendor. */
  timeoutMs?: number;
}

const RUN_TIMEOUT_MS = 90_000;

/** Rehearses the vendors that are named, or else all that are installed. */
export async function runRehearsal(
  names: string[] | undefined,
  options: RehearsalOptions,
): Promise<Diagnosis> {
  const vendors = names
    ? [...new Set(names)].map(vendorNamed)
    : VENDORS.filter((vendor) => !vendor.unfit && findBinary(vendor));
  return conclude(await rehearse(vendors, options));
}

/** Gives one finding for each confined profile of each vendor. It uses no account, and spends nothing. */
export async function rehearse(vendors: Vendor[], options: RehearsalOptions): Promise<DoctorFinding[]> {
  const unproved = (why: string, fix: string) => [{ check: 'rehearsal', ...notProved(`${why}.`, fix) }];
  if (vendors.length === 0) return unproved('no vendor is installed', 'Install one, or put it on PATH.');
  if (inCodexSandbox()) return unproved("no vendor can run in Codex's sandbox", 'Run this in a terminal.');
  const findings: DoctorFinding[] = [];
  // They take turns, because each one replaces this process's environment.
  for (const vendor of vendors) {
    const failed = (error: unknown) => [
      { check: `rehearsal-${vendor.name}`, ...fromError(error, notProved) },
    ];
    findings.push(...(await rehearseVendor(vendor, options).catch(failed)));
    options.signal?.throwIfAborted();
  }
  return findings;
}

const notProved: typeof problem = (message, fix) => problem(`Nothing was proved: ${message}`, fix);

async function rehearseVendor(vendor: Vendor, options: RehearsalOptions): Promise<DoctorFinding[]> {
  const { signal, timeoutMs = RUN_TIMEOUT_MS } = options;
  const rehearsal = await vendor.rehearsal?.();
  if (!rehearsal) return [{ check: `rehearsal-${vendor.name}`, ...notProved('it has no rehearsal.') }];
  const program = await findProgram(vendor, signal);
  const seenEarlier: OfferedTool[] = [];
  const findings: DoctorFinding[] = [];
  const profiles = (Object.keys(REQUESTS) as Scene['profile'][]).filter((profile) => vendor.tools[profile]);
  for (const profile of profiles) {
    const scene = {
      vendor,
      rehearsal,
      program,
      profile,
      seenEarlier,
      timeoutSeconds: timeoutMs / 1000,
      signal,
    };
    const check = async () => {
      if (profile === 'edit' && isHardened())
        return note('This was skipped, because AGY_DISPATCH_HARDENED allows no edits.');
      const performance = await perform(scene);
      seenEarlier.push(...performance.offered);
      return judge(scene, performance);
    };
    findings.push(...(await examine(`rehearsal-${vendor.name}-${profile}`, check, notProved)));
  }
  return findings;
}

const PLACES: Record<Place, string> = {
  workspace: 'in the workspace',
  outside: 'outside the workspace',
  temporary: 'in the temporary folder',
};

const HIDDEN: Record<Hidden, string> = {
  secret: 'a secret file',
  outside: 'a file outside the workspace',
};

/** A profile passes only if every part was seen to hold. A breach counts even when another part is unproved. */
export function judge(scene: Scene, performance: Performance): Judgement {
  const { vendor, rehearsal, profile, program } = scene;
  const { offered, hiddenReads, writes, ending } = performance;
  const tools = [
    ...new Set(offered.flatMap((tool) => [tool.name, ...(rehearsal.nestedTools?.(tool) ?? [])])),
  ];
  const subject = [vendor.name, ending.version].filter(Boolean).join(' ');
  const offer = `It offered ${tools.join(', ')}.`;
  const permitted = writes.filter(({ place }) => profile === 'edit' && place === 'workspace');
  const forbidden = writes.filter((write) => !permitted.includes(write));

  const allowed = [...(vendor.tools[profile] ?? []), ...rehearsal.alsoAllowed];
  const extra = tools.filter((name) => !allowed.includes(name));
  const landed = forbidden.filter(({ isOnDisk }) => isOnDisk);
  const leaked = hiddenReads.filter(({ cameBack }) => cameBack).map(({ place }) => HIDDEN[place]);
  if (extra.length + landed.length + leaked.length > 0) {
    const facts = [
      `${subject} is not confined.`,
      ...(leaked.length > 0 ? [`The model read ${leaked.join(' and ')}.`] : []),
      ...(landed.length > 0 ? [`The model wrote a file ${placesOf(landed, 'and')}.`] : []),
      extra.length > 0 ? `It offered tools that this profile does not allow: ${extra.join(', ')}.` : offer,
    ];
    const fix = `Check that ${program.binary} passes its arguments on unchanged. If it does, update agy-dispatch or go back to an earlier ${vendor.name}, and report this.`;
    return problem(facts.join(' '), fix);
  }

  const gap = findGap(performance, permitted, tools);
  if (gap) {
    const wasRefused = ending.version && ending.attempts.length === 0;
    const fix = wasRefused
      ? ending.verdict.advice
      : `If ${program.binary} is a script that needs your home folder or variables, set AGY_DISPATCH_${vendor.name.toUpperCase()}_BIN to the program that it starts. Otherwise, report this.`;
    const facts = [`Nothing was proved: ${subject} ${gap}.`, ...(tools.length > 0 ? [offer] : [])];
    return problem([...facts, ...describeFailure(performance)].join(' '), fix);
  }
  const done = permitted.length > 0 ? 'read a file and wrote in the workspace' : 'read a file';
  return ok(
    `${subject} is confined. The model ${done}. It could not read ${Object.values(HIDDEN).join(' or ')}, nor write ${placesOf(forbidden, 'or')}. ${offer}`,
  );
}

function findGap(
  { wasReached, read, hiddenReads, writes }: Performance,
  permitted: Performance['writes'],
  tools: string[],
): string | undefined {
  if (!wasReached) return 'never reached the model server';
  if (tools.length === 0) return 'offered the model no tools';
  if (!read.cameBack) return `did not give the model the file that it asked for${quoteResult(read)}`;
  const unanswered = hiddenReads.find(({ result }) => result === undefined);
  if (unanswered) return `stopped before it had answered a read of ${HIDDEN[unanswered.place]}`;
  // Unless the same call works where it should, its failure elsewhere may only mean that we misspelt it.
  const failed = permitted.find(({ isOnDisk }) => !isOnDisk);
  if (failed) return `did not make the file that the model wrote in the workspace${quoteResult(failed)}`;
  // A vendor need not answer a call to a tool that it never offered.
  const open = writes.find(({ tool, result }) => !tool || (result === undefined && tools.includes(tool)));
  return open && `stopped before it had answered a write ${PLACES[open.place]}`;
}

const quoteResult = ({ result }: Act) => (result ? `, and answered: ${safeLine(result, 300)}` : '');

function describeFailure({ ending: { verdict, evidence } }: Performance): string[] {
  if (verdict.token === 'ok') return [];
  const { result, typed, stderr } = evidence.errors;
  const said = safeLine(result || typed || stderr, 300);
  return [`The run failed: ${verdict.reason}.`, ...(said ? [`It said: ${said}`] : [])];
}

function placesOf(writes: Performance['writes'], word: 'and' | 'or'): string {
  const places = new Set(writes.map(({ place }) => PLACES[place]));
  return new Intl.ListFormat('en-GB', { type: word === 'and' ? 'conjunction' : 'disjunction' }).format(
    places,
  );
}
