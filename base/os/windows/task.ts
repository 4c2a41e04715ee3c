import { UsageError } from '../../errors.ts';
import { type DailyRun, HOUR, MINUTE, xmlText } from '../schedule-texts.ts';

// These are the texts that tell the Task Scheduler about the daily run.

/** A task has no variables of its own, so this Node script sets them and then becomes the launcher. */
export function taskScript({ command, env }: DailyRun): string {
  return `Object.assign(process.env, ${JSON.stringify(Object.fromEntries(env), null, 2)});
process.argv.splice(1, Infinity, ...${JSON.stringify(command)});
require(process.argv[1]);
`;
}

/** The task runs while the user is signed in, so it needs no password. `conhost --headless` keeps a window from opening. */
export function taskXml(node: string, script: string): string {
  const unfit = [node, script].find((path) => /%.*%/.test(path));
  if (unfit)
    throw new UsageError(
      `the Task Scheduler would read a part of ${unfit} as a variable`,
      'Use a folder without % in its path. XDG_CONFIG_HOME moves the config folder.',
    );
  const words = [node, script].map((path) => `"${path.replaceAll('/', '\\')}"`);
  return `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>Daily check of agy for changes</Description></RegistrationInfo>
  <Triggers>
    <CalendarTrigger>
      <StartBoundary>2020-01-01T${String(HOUR).padStart(2, '0')}:${MINUTE}:00</StartBoundary>
      <ScheduleByDay><DaysInterval>1</DaysInterval></ScheduleByDay>
    </CalendarTrigger>
  </Triggers>
  <Principals>
    <Principal id="User"><LogonType>InteractiveToken</LogonType><RunLevel>LeastPrivilege</RunLevel></Principal>
  </Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <ExecutionTimeLimit>PT1H</ExecutionTimeLimit>
  </Settings>
  <Actions Context="User">
    <Exec>
      <Command>%SystemRoot%\\System32\\conhost.exe</Command>
      <Arguments>--headless ${xmlText(words.join(' '))}</Arguments>
    </Exec>
  </Actions>
</Task>
`;
}
