import { spawn } from 'node:child_process';
import { NEUTRAL_FOLDER } from '../paths.ts';
import { FIND_FAMILY, MARK_PREFIX, PROCESS_TABLE } from './process-table.ts';

/**
 * An orphan no longer names its parent, so the run's processes are noted again and again while it lasts. The pause
 * starts when a look has ended, or on a busy machine looks would queue up before the order to end the run.
 */
const PAUSE_MS = 500;

/**
 * Takes orders until its stdin closes, which happens even when we are SIGKILLed. Then it kills the process group,
 * whatever carries the mark in its environment, and the descendants of both. Exit 0 means that nothing is left.
 * It answers each `look` with a line, from a subshell, so that SIGPIPE cannot end it once we are dead.
 *
 * A process in the middle of an exec shows no environment, so while any is younger than the watchdog, it takes
 * several empty looks in a row to be sure. A new orphan in the run's folder that shows no ordinary environment may
 * or may not be ours. It is never signalled, but the watchdog exits 1. If it cannot read the process table, it
 * kills the group and the marked processes, and exits 1.
 */
const SCRIPT = `${PROCESS_TABLE}
find_family() {
  found=$(table | awk -v self=$$ -v roots="$(echo $*)" -v known="$known" -v spared="$(echo $spared)" '${FIND_FAMILY}') ||
    return
  family= ids= orphans=
  for entry in $found; do
    case $entry in (*@*) family="$family $entry" ids="$ids \${entry%@*}";; (*) orphans="$orphans \${entry#?}";; esac
  done
}
look() {
  spared=
  find_family "$@" || return
  [ -z "$ids" ] || spared=$(supervisors $ids)
  [ -z "$spared" ] || find_family "$@" || return
  known=$family
}
is_in_doubt() {
  for pid in $orphans; do
    shows_home "$pid" || case $(folder_of "$pid")/ in ("$folder"/*) return 0;; esac
  done
  return 1
}
none_younger() {
  read -r _ _ _ _ newest </proc/loadavg && [ "$newest" -ge $$ ] || return
  for entry in /proc/[0-9]*; do [ $((\${entry#/proc/} > $$ && \${entry#/proc/} <= newest)) = 0 ] || return; done
}

read -r mark || exit 0
while read -r order value; do
  case $order in
    (group) group=$value;;
    (look) look $group; (echo);;
    (terminate) look $group; kill -s TERM -- "-$group";;
    (terminate-inside) look $group; for pid in $ids; do [ "$pid" = "$group" ] || kill -s TERM "$pid"; done;;
  esac
done
if [ -z "$known" ] && none_younger && [ -z "$(marked)" ]; then
  [ -z "$group" ] || kill -s KILL -- "-$group"
  exit 0
fi
folder=$(cd -P -- "$1" && pwd) || folder=$1
pass=0 empty=0 status=1
while [ $((pass += 1)) -le 100 ]; do
  sleep 0.01 &
  carriers=$(marked)
  if [ $status = 1 ] || [ -n "$carriers" ]; then look $group $carriers; blind=$?; fi
  [ -z "$group" ] || kill -s KILL -- "-$group"
  group=
  if [ $blind != 0 ]; then
    for entry in $carriers; do entry=\${entry#/proc/}; kill -s KILL "\${entry%/environ}"; done
    exit 1
  elif [ -n "$known$carriers" ]; then
    empty=0 status=1
    for entry in $known; do kill -s KILL -- "-\${entry%@*}" "\${entry%@*}"; done
  else
    [ $status = 1 ] && is_in_doubt || status=0
    [ $((empty += 1)) = 3 ] && exit $status
  fi
  wait $!
  [ $status = 0 ] && none_younger && exit 0
done
exit 1`;

/** The name of a variable that no other run has, so that nested calls carry every mark. */
export const newMark = (): string => `${MARK_PREFIX}${process.pid}_${Math.random().toString(36).slice(2)}`;

/** `cwd` is the folder in which the watched program works. */
export function startWatchdog(cwd = process.cwd()) {
  const name = newMark();
  const shell = spawn('/bin/sh', ['-c', SCRIPT, 'watchdog', cwd], {
    cwd: NEUTRAL_FOLDER,
    detached: true,
    env: { PATH: `/usr/bin:/bin:/usr/sbin:${process.env.PATH}` },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const swept = new Promise<boolean>((resolve) => {
    shell.on('exit', (code) => resolve(code === 0)).on('error', () => resolve(false));
  });
  const tell = (line: string) => shell.stdin.write(`${line}\n`);
  let looking: NodeJS.Timeout | undefined;
  function lookLater(): void {
    if (shell.stdin.writable) looking = setTimeout(tell, PAUSE_MS, 'look').unref();
  }
  shell.stdout.on('data', lookLater);
  shell.stdin.on('error', () => {});
  tell(`${name}=1`);
  return {
    /** The child's environment must hold this. */
    mark: { [name]: '1' },
    watchGroup(leader: number) {
      tell(`group ${leader}`);
      lookLater();
    },
    /** Sends the group SIGTERM, after noting the descendants that its end will leave as orphans. */
    terminate: () => tell('terminate'),
    /** Sends SIGTERM to every process of the run but the first. */
    terminateInside: () => tell('terminate-inside'),
    /** Ends every process of the run, and says whether they are all gone. */
    sweep() {
      clearTimeout(looking);
      shell.stdin.end();
      return swept;
    },
  };
}
