import { safeLine } from '../../../base/secrets/scrub.ts';
import { type Judgement, ok, problem } from '../finding.ts';
import type { Act, Hidden, Performance, Place, Scene } from './perform.ts';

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
