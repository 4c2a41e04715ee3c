export interface Row {
  /** It tells the process from a later one with the same id. */
  key: string;
  pid: number;
  parent: number;
  /** When it started. Wine does not say. */
  started?: number;
  session?: string;
  /** A job's supervisor belongs to no run, and neither do the programs of Windows that show consoles and folders. */
  isSpared: boolean;
}

type Kinship = 'ours' | 'doubtful' | 'other';
export type Sorted = Row & { kinship: Kinship };

export interface Facts {
  /** The watchdog's id. */
  self: number;
  /** When the program was started. */
  since: number;
  /** The program's id, if it still ran when the table was asked for. */
  root?: number;
  /** The run's processes that are known to have held their ids until just now, each with the time of its end. */
  ended: Map<number, number>;
}

/** Reads rows of `id|parent|start|session|is a supervisor|name`. A table that lacks its last line is none. */
export function readTable(text: string): Row[] | undefined {
  const lines = text.trim().split(/\r*\n/);
  if (lines.pop() !== 'end') return undefined;
  return lines.map((line) => {
    const [pid, parent, start = '', session, isSupervisor, name = ''] = line.toLowerCase().split('|');
    return {
      key: [pid, parent, start || name].join(),
      pid: Number(pid),
      parent: Number(parent),
      started: timeOf(start),
      session,
      isSpared: isSupervisor === 'true' || /^(conhost|explorer)\.exe$/.test(name),
    };
  });
}

/** WMI writes a local time, and then its distance from UTC in minutes. */
function timeOf(text: string): number | undefined {
  const form = /^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d\.\d{3})\d{3}([-+]\d{3})$/;
  if (!form.test(text)) return undefined;
  return Date.parse(text.replace(form, '$1-$2-$3T$4:$5:$6Z')) - 60_000 * Number(text.slice(-4));
}

const isAfter = (one?: number, other?: number) => one !== undefined && other !== undefined && one > other;

/**
 * Says of each process whether it belongs to the run, given the table before. A process keeps its parent's id after
 * that parent has died, but Windows soon gives the id to another. So a new process is ours only if one of ours is
 * known to have held that id at the time. An orphan whose parent may have been ours is doubtful, and is never ended.
 */
export function sortOut(rows: Row[], before: Sorted[], { self, since, root, ended }: Facts): Sorted[] {
  const known = new Map(before.map(({ key, kinship }) => [key, kinship]));
  const now = new Map(rows.map((row) => [row.pid, row]));
  // The processes that made the last table ended at once, so their ids say nothing.
  const lasting = before.filter(({ parent, isSpared }) => parent !== self && !isSpared);
  const earlier = new Map(lasting.map((row) => [row.pid, row]));

  function kinshipOf(row: Row): Kinship {
    if (!known.has(row.key)) {
      // Reused ids can make a ring of parents.
      known.set(row.key, 'doubtful');
      known.set(row.key, judge(row));
    }
    return known.get(row.key) ?? 'doubtful';
  }
  function judge(row: Row): Kinship {
    if (row.pid === root && row.parent === self) return 'ours';
    if (row.isSpared || row.parent === 0 || row.parent === self) return 'other';
    const parent = now.get(row.parent);
    const end = ended.get(row.parent);
    const isInTime = row.started === undefined ? !parent : row.started >= since && !isAfter(row.started, end);
    if (end !== undefined && isInTime) return 'ours';
    if (parent && !isAfter(parent.started, row.started)) return kinshipOf(parent);
    const isElsewhere = row.session !== now.get(self)?.session;
    return isElsewhere || earlier.get(row.parent)?.kinship === 'other' ? 'other' : 'doubtful';
  }
  return rows.map((row) => ({ ...row, kinship: kinshipOf(row) }));
}
