/** A time that passed this recently means "about now", and not the same time tomorrow or next week. */
export const JUST_PAST_SECONDS = 15 * 60;

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];

const MONTH = `(${MONTHS.join('|')})[a-z]{0,6}\\.?`;
const DAY = '(\\d\\d?)(?:st|nd|rd|th)?(?![\\d:]| ?[ap]m)';
const YEAR = '(?:,? (\\d{4}))?';

/** Each way to write a date, with the order of its day, month and year. Slashes are read as in the US. */
const DATES: [RegExp, string][] = [
  [/^(\d{4})[-/](\d\d)[-/](\d\d)T?/, 'ymd'],
  [/^(\d\d?)\/(\d\d?)\/(\d{4})/, 'mdy'],
  [new RegExp(`^${MONTH} ${DAY}${YEAR}`, 'i'), 'mdy'],
  [new RegExp(`^${DAY} ${MONTH}${YEAR}`, 'i'), 'dmy'],
];
const NAMED_DAY = new RegExp(`^(today|tomorrow|${WEEKDAYS.join('|')})(?:[a-z]{0,3}day|s|rs?)?\\b`, 'i');
const TIME = /^(\d\d?)(?=:\d\d|\s?[ap]\.?m\b)(?::(\d\d)(?::(\d\d(?:\.\d+)?))?)?(?:\s?([ap])\.?m\b\.?)?/i;
const ZONE = /^\(?([A-Z]\w+(?:\/[\w+-]+)+|(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|Z|UTC|[A-Z]{1,3}T)\b/;
const FILLER = /^(?:[\s,]|at\b|on\b)+/i;

interface Stated {
  /** The month counts from 0. */
  date?: { year?: number; month: number; day: number };
  namedDay?: string;
  msOfDay?: number;
  zone?: string;
}

/** The instant that `text` opens with, such as "Dec 29, 2am (Europe/Paris)", or NaN. With no zone it is local time. */
export function readTime(text: string, now: number): number {
  const stated = parse(text.replace(/\bnoon\b/i, '12pm').replace(/\bmidnight\b/i, '12am'));
  const clock = stated && clockOf(stated.zone);
  if (!clock) return Number.NaN;
  const today = Math.floor(clock(now) / DAY_MS) * DAY_MS;
  const instants = possibleDays(stated, today).flatMap((day) =>
    instantsOf(day + (stated.msOfDay ?? 0), clock),
  );
  return (
    instants.find((instant) => instant >= now - JUST_PAST_SECONDS * 1000) ?? instants.at(-1) ?? Number.NaN
  );
}

function parse(text: string): Stated | undefined {
  let rest = text;
  const take = (form: RegExp) => {
    rest = rest.replace(FILLER, '');
    const [whole = '', ...parts] = form.exec(rest) ?? [];
    rest = rest.slice(whole.length);
    return parts;
  };
  const takeDate = (): Stated['date'] => {
    for (const [form, order] of DATES) {
      const parts = take(form);
      const [year, month, day] = [...'ymd'].map((part) => parts[order.indexOf(part)]);
      if (!month) continue;
      const number = Number(month) || MONTHS.indexOf(month.toLowerCase()) + 1;
      return { year: year ? Number(year) : undefined, month: number - 1, day: Number(day) };
    }
    return undefined;
  };

  const dayBefore = take(NAMED_DAY)[0];
  const dateBefore = takeDate();
  const [hour, minute, second, half] = take(TIME);
  const [zone] = take(ZONE);
  const namedDay = (dayBefore ?? take(NAMED_DAY)[0])?.toLowerCase();
  const date = dateBefore ?? takeDate();
  if (hour === undefined) return date || namedDay ? { date, namedDay, zone } : undefined;
  if (Number(hour) > (half ? 12 : 24) || Number(minute) > 59) return undefined;

  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hour);
  // Codex writes local time with the seconds cut off, so the limit may last until the end of that minute.
  const seconds = Number(second ?? (minute && !zone ? 59 : 0));
  return {
    date,
    namedDay,
    zone,
    msOfDay: Math.round(((hours * 60 + Number(minute ?? 0)) * 60 + seconds) * 1000),
  };
}

/** The days that the words could mean, earliest first. */
function possibleDays({ date, namedDay }: Stated, today: number): number[] {
  if (date) {
    const thisYear = new Date(today).getUTCFullYear();
    const days = (date.year ? [date.year] : [thisYear - 1, thisYear, thisYear + 1])
      .map((year) => Date.UTC(year, date.month, date.day))
      .filter((day) => new Date(day).getUTCMonth() === date.month);
    // In December "Jan 2" is next year's, but a date of the last month has simply passed.
    return date.year ? days : days.filter((day) => day >= today - 31 * DAY_MS).slice(0, 1);
  }
  if (namedDay === 'today') return [today];
  if (namedDay === 'tomorrow') return [today + DAY_MS];
  const week = Array.from({ length: 9 }, (_, index) => today + (index - 1) * DAY_MS);
  return namedDay ? week.filter((day) => WEEKDAYS[new Date(day).getUTCDay()] === namedDay) : week.slice(0, 3);
}

// A wall time is what a clock shows, held as the milliseconds at which a clock in UTC would show the same.

const MINUTE_MS = 60_000;
export const DAY_MS = 86_400_000;

/** Gives the wall time of one zone at an instant. */
type Clock = (instant: number) => number;

/** Other abbreviations, such as IST and CST, name several zones. */
const ABBREVIATIONS: Partial<Record<string, string>> = {
  PT: 'America/Los_Angeles',
  PST: '-08',
  PDT: '-07',
  ET: 'America/New_York',
  EST: '-05',
  EDT: '-04',
  CET: '+01',
  CEST: '+02',
  JST: '+09',
};

const FIXED_OFFSET = /^(?:Z|UTC|GMT)?(?:([+-])(\d\d?):?(\d\d)?)?$/;

/** The clock of a zone such as "Asia/Tokyo" or "UTC+9", or with no zone this machine's. An unknown zone has none. */
function clockOf(name: string | undefined): Clock | undefined {
  if (name === undefined) return (instant) => instant - new Date(instant).getTimezoneOffset() * MINUTE_MS;
  const zone = ABBREVIATIONS[name] ?? name;
  const [fixed, sign = '+', hours = 0, minutes = 0] = FIXED_OFFSET.exec(zone) ?? [];
  if (fixed)
    return (instant) => instant + Number(`${sign}${Number(hours) * 60 + Number(minutes)}`) * MINUTE_MS;
  if (!zone.includes('/')) return undefined;
  try {
    const format = new Intl.DateTimeFormat('en-US', { timeZone: zone, timeZoneName: 'longOffset' });
    return (instant) => clockOf(format.format(instant).split(' ').at(-1))?.(instant) ?? Number.NaN;
  } catch {
    return undefined;
  }
}

/**
 * The instants at which `clock` shows `wall`, earliest first. When the clocks go back, a time comes twice.
 * A time that they skip is read as if they had not yet gone forward.
 */
function instantsOf(wall: number, clock: Clock): number[] {
  const byOffsetAt = (instant: number) => wall - (clock(instant) - instant);
  const before = byOffsetAt(wall - DAY_MS);
  const shown = [before, byOffsetAt(wall + DAY_MS)].filter((instant) => clock(instant) === wall);
  return shown.length > 0 ? shown : [before];
}
