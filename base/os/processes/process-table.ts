/** Every process under a watchdog inherits a variable whose name starts with this. */
export const MARK_PREFIX = 'AGY_DISPATCH_MARK_';

/** A job's supervisor runs under this name. It belongs to no run, whichever process happened to start it. */
export const SUPERVISOR_NAME = 'agy-dispatch-supervisor';

export const isStartedByUs = (): boolean =>
  Object.keys(process.env).some((name) => name.startsWith(MARK_PREFIX));

/**
 * Shell functions with which the watchdog reads the process table: from /proc on Linux, and from `ps` elsewhere.
 *
 * - `marked` prints the id of each process whose environment holds `$mark`. macOS hides the environment of Apple's
 *   own programs. The mark is on no command line, or the search would find itself.
 * - `table` prints a row for each live process: id, parent, group, session, start, and a number that is higher for
 *   a younger process. `ps` gives no session on macOS, so there the session is 0. Inside a sandbox, macOS refuses
 *   to start `ps`, and then there is no row, not even the watchdog's own.
 * - `supervisors ID...` prints those of the ids that are a job's supervisor or waiter, which have that name as an argument.
 * - `shows_home ID` says whether that process shows an ordinary environment.
 * - `folder_of ID` prints its working folder.
 */
export const PROCESS_TABLE = String.raw`
if [ -r /proc/self/environ ]; then
  marked() { grep -lsF "$mark" /proc/[0-9]*/environ; }
  table() {
    grep -saH ') ' /proc/[0-9]*/stat | awk '{
      pid = substr($0, 7) + 0; sub(/.*\) /, "")
      if (NF >= 20 && $1 != "Z") print pid, $2, $3, $4, $20, $20
    }'
  }
  supervisors() {
    files=
    for pid in "$@"; do files="$files /proc/$pid/cmdline"; done
    grep -lsxz '${SUPERVISOR_NAME}' $files
  }
  shows_home() { grep -qsz '^HOME=' "/proc/$1/environ"; }
  folder_of() { readlink "/proc/$1/cwd"; }
else
  marked() {
    { echo "$mark"; ps axeww -o pid= -o command=; } | awk 'NR == 1 { mark = $0; next } index($0, mark) { print $1 }'
  }
  table() {
    TZ=UTC ps ax -o pid= -o ppid= -o pgid= -o stat= -o etime= -o lstart= | awk '$4 !~ /^Z/ {
      n = split("0:0:" $5, age, /[-:]/)
      print $1, $2, $3, 0, $7 $8 "-" $9, -(age[n] + 60 * age[n - 1] + 3600 * age[n - 2] + 86400 * age[n - 3])
    }'
  }
  supervisors() {
    ps ww -o pid= -o command= -p "$(IFS=,; echo "$*")" | awk 'index($0 " ", " " "${SUPERVISOR_NAME}" " ") { print $1 }'
  }
  shows_home() { ps eww -o command= -p "$1" | grep -q ' HOME='; }
  folder_of() { lsof -a -p "$1" -d cwd -Fn | sed -n 's/^n//p'; }
fi`;

/**
 * An awk program that sorts the rows of `table`. It prints `ID@START` for each process of the run, and `?ID` for
 * each orphan that began during the run and that nothing ties to it.
 *
 * A process belongs to the run if it is among `roots`, if it is among `known` and still has the same start, or if
 * its parent or the leader of its group or session belongs to the run. One among `spared` does only if it is a root.
 * An orphan is adopted by process 1 or, on Linux, by an ancestor of ours that asked for orphans.
 */
export const FIND_FAMILY = `
{ parent[$1] = $2; group[$1] = $3; session[$1] = $4; start[$1] = $5; youth[$1] = $6 + 0 }
END {
  if (!(self in start)) exit 1
  for (n = split(roots, list, /[^0-9]+/); n; n--) if (list[n] > 1) ours[list[n]] = 1
  for (n = split(spared, list, /[^0-9]+/); n; n--) if (!(list[n] in ours)) delete start[list[n]]
  for (n = split(known, list, " "); n; n--) seen[list[n]] = 1
  for (pid in start) if ((pid "@" start[pid]) in seen) ours[pid] = 1
  do {
    grew = 0
    for (pid in start)
      if (!(pid in ours) && ((parent[pid] in ours) || (group[pid] in ours) || (session[pid] in ours)))
        grew = ours[pid] = 1
  } while (grew)
  adopts[1] = 1
  if (session[self])
    for (pid = parent[parent[self]]; pid > 1 && !(pid in adopts); pid = parent[pid]) adopts[pid] = 1
  for (pid in start)
    if (pid in ours) printf "%s@%s ", pid, start[pid]
    else if (pid != self && youth[pid] >= youth[self] && (parent[pid] in adopts)) printf "?%s ", pid
}`;
