import { UsageError } from './errors.ts';

/** Milliseconds on a clock that nobody can set. Deadlines and durations use it, and dates do not. */
export const steadyNow = (): number => Math.round(process.uptime() * 1000);

const UNIT_MS: Partial<Record<string, number>> = {
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: 86_400_000,
  w: 604_800_000,
};

/** Returns the moment that an age such as `7d`, or an ISO date, stands for. */
export function parseMoment(text: string, flag: string): Date {
  const [, count, unit = ''] = /^(\d{1,5})([smhdw])$/.exec(text) ?? [];
  const moment = /^\d{4}-\d\d-\d\d/.test(text)
    ? new Date(text)
    : new Date(Date.now() - Number(count) * (UNIT_MS[unit] ?? Number.NaN));
  if (Number.isNaN(moment.getTime()))
    throw new UsageError(
      `${flag} cannot be "${text}"`,
      'Give an age such as 12h or 7d, or a date such as 2026-12-01.',
    );
  return moment;
}
