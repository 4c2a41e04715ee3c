import * as z from 'zod/mini';
import { AdvisedError, messageOf } from '../../base/errors.ts';
import { safeLine } from '../../base/secrets/scrub.ts';
import type { Halt } from '../../classifier/evidence.ts';
import { makeVerdict, type Verdict } from '../../classifier/verdict.ts';
import { agy } from '../../wrapper/vendors/agy/index.ts';

const findingSchema = z.object({
  check: z.string(),
  status: z.enum(['ok', 'note', 'problem']),
  message: z.string(),
  fix: z.nullable(z.string()),
});

export type DoctorFinding = z.infer<typeof findingSchema>;

export const doctorSchema = z.object({
  ok: z.boolean(),
  exit_code: z.int(),
  findings: z.array(findingSchema),
  /** With `--live`: Markdown for a bug report. */
  report: z.optional(z.string()),
});

export type Diagnosis = z.infer<typeof doctorSchema>;

/** A finding that has yet to be given its check's name. */
export type Judgement = Omit<DoctorFinding, 'check'>;

const judgement =
  (status: DoctorFinding['status']) =>
  (message: string, fix?: string): Judgement => ({
    status,
    message: safeLine(message),
    fix: fix ? safeLine(fix) : null,
  });

export const ok = judgement('ok');
export const note = judgement('note');
export const problem = judgement('problem');

export function fromError(error: unknown, judge = problem): Judgement {
  return judge(
    messageOf(error),
    error instanceof AdvisedError ? error.advice : 'Correct that, then run doctor again.',
  );
}

/** Runs one check. If it throws, `onError` turns the error into a finding. */
export async function examine(
  check: string,
  action: () => Judgement | Judgement[] | Promise<Judgement | Judgement[]>,
  onError = problem,
): Promise<DoctorFinding[]> {
  try {
    return [await action()].flat().map((judged) => ({ check, ...judged }));
  } catch (error) {
    return [{ check, ...fromError(error, onError) }];
  }
}

export const isProblem = ({ status }: Judgement): boolean => status === 'problem';

/** A verdict on a call or a probe that failed, as a problem. */
export const refused = ({ reason, advice }: Verdict): Judgement => problem(`${reason}.`, advice);

/** The problem that would stop a call to agy before it starts. */
export const halted = (halt: Halt): Judgement =>
  refused(makeVerdict({ ...halt, basis: 'wrapper' }, agy.name, null));

export function conclude(findings: DoctorFinding[]): Diagnosis {
  const ok = !findings.some(isProblem);
  return { ok, exit_code: ok ? 0 : 1, findings };
}
