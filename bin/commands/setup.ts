import { stateHome } from '../../base/config/environment.ts';
import { UsageError } from '../../base/errors.ts';
import { howToAddToPath } from '../../base/os/advice.ts';
import { dirname } from '../../base/os/path.ts';
import { realPath } from '../../base/os/paths.ts';
import { pathFolders } from '../../base/os/processes/programs.ts';
import { explainNoSandbox } from '../../base/os/sandbox/sandbox.ts';
import { switchOff, switchOn } from '../../base/store/switch.ts';
import { plural } from '../../base/text.ts';
import { readConfigForProbes } from '../../workflows/context.ts';
import { cancelJobs } from '../../workflows/jobs/follow/cancel.ts';
import { activeJobIds } from '../../workflows/jobs/follow/status.ts';
import { launcherPath } from '../../workflows/launcher.ts';
import { planConfine, planSignIn } from '../../workflows/setup/choices.ts';
import {
  planSetup,
  planUndo,
  reportSandbox,
  type SandboxReport,
  type SetupStep,
} from '../../workflows/setup/setup.ts';
import { findSignIn, ROUTE_HELP, ROUTES, type Route, TERMS } from '../../wrapper/vendors/agy/settings.ts';
import { defineCommand } from '../cli/command.ts';
import { isPersonLooking, joinPresent, paragraph, print } from '../cli/output.ts';
import { askUser, isOnTerminal } from '../cli/terminal.ts';
import { item, offer, outcome, place, remark } from '../render/adaptive.ts';

export const setupCommand = defineCommand({
  summary: 'Choose how agy signs in, and install what calls need',
  example: 'setup --dry-run',
  options: {
    signIn: {
      type: 'string',
      choices: ROUTES,
      value: 'ROUTE',
      describe:
        "Save how agy signs in: with GEMINI_API_KEY, Google Cloud, your company's gateway or agy's own account. Only the account's owner should choose this",
    },
    confine: {
      type: 'boolean',
      negatable: true,
      describe: 'Save whether commands need a sandbox. With --no-confine they run with your full rights',
    },
    undo: {
      type: 'boolean',
      describe:
        "Remove what setup installed (agy's agent files, the launcher and Codex's rule) and the daily drift check",
    },
    dryRun: { type: 'boolean', describe: 'Only say what would change' },
    yes: { type: 'boolean', describe: 'Do not ask for confirmation (setup asks only on a terminal)' },
  },
  async run({ signIn, confine, undo = false, dryRun = false, yes, json }) {
    if (undo && signIn) throw new UsageError('--undo does not go with --sign-in', 'Give one of them.');
    if (undo && confine !== undefined)
      throw new UsageError(`--undo does not go with --${confine ? '' : 'no-'}confine`, 'Give one of them.');
    const mayAsk = !dryRun && !yes && !json && isOnTerminal();
    if (!undo && !json) await print(`${paragraph(TERMS)}\n`);
    const config = await readConfigForProbes();
    const isOpen = !undo && !signIn && findSignIn(config).unchosen !== undefined;
    if (isOpen && !json) await print(describeRoutes());
    const route = signIn ?? (isOpen && mayAsk ? await chooseRoute() : undefined);
    const mayOffer = mayAsk && !undo && explainNoSandbox().isFinal && config.delegate?.confine === undefined;
    const confined = confine ?? (mayOffer ? await offerOptOut() : undefined);
    const choices = [
      ...(route ? [planSignIn(route)] : []),
      ...(confined === undefined ? [] : [planConfine(confined)]),
    ];
    const steps = undo ? await planUndo() : [...choices, ...planSetup()];
    const pending = steps.filter(({ perform }) => perform);
    if (!json && steps.length > 0) await print(steps.map(describe).join('\n'));

    const applied = !dryRun && (pending.length === 0 || !mayAsk || (await confirm()));
    if (applied) for (const step of pending) await step.perform?.();
    return {
      exit_code: 0,
      applied,
      changes: steps,
      terms: TERMS,
      sandbox: undo ? null : await reportSandbox(),
    };
  },
  render({ applied, changes, sandbox }, { undo = false }) {
    const found = sandbox ? [item(sandbox.name ? 'good' : 'look', '', describeSandbox(sandbox))] : [];
    if (!applied) return [...found, item(undefined, '', 'Nothing was changed.')];
    const done = changes.some(({ perform }) => perform) ? 'Done.' : 'There was nothing to change.';
    return [...found, ...outcome('good', done), ...whatNext(undo)];
  },
});

function describe({ action, what, path, why }: SetupStep): string {
  return paragraph(joinPresent([what, path && place(path), why && `(${why})`], ' '), action.padEnd(8));
}

function describeSandbox({ message, left_open, advice }: SandboxReport): string {
  return joinPresent([message, ...left_open, advice], ' ');
}

function describeRoutes(): string {
  const advice =
    'Every call to agy is refused until you choose how it signs in. `agy-dispatch setup --sign-in ROUTE` saves your choice:';
  return [
    paragraph(advice),
    ...ROUTES.map((route) => paragraph(ROUTE_HELP[route], `  ${route.padEnd(9)}`)),
    '',
  ].join('\n');
}

/** There is no default: a route is chosen only by typing its name. */
async function chooseRoute(): Promise<Route | undefined> {
  const answer = await askUser(`Type ${ROUTES.join(', ')}, or nothing to choose later: `);
  return answer ? (ROUTES.find((route) => route === answer) ?? chooseRoute()) : undefined;
}

/** Only a typed "yes" opts out, and any other answer saves nothing. */
async function offerOptOut(): Promise<false | undefined> {
  const risk = `${explainNoSandbox().reason}. So delegate and gate refuse to run set-ups and tests, unless you let those run with your full rights. They run code that a model wrote, which could then read or change any file of yours and use the network. Questions and reviews work either way.`;
  await print(paragraph(risk));
  return (await askUser('Type yes to allow that, or nothing to keep refusing: ')) === 'yes'
    ? false
    : undefined;
}

async function confirm(): Promise<boolean> {
  return /^(y|yes|)$/.test((await askUser('Go ahead? [Y/n] ')) ?? 'no');
}

function whatNext(undo: boolean): string[] {
  if (undo) return remark(`Learned rules and logs are kept in ${place(stateHome())}.`);
  const folder = dirname(launcherPath());
  const onPath = pathFolders().some((listed) => realPath(listed) === realPath(folder));
  return [
    ...(onPath ? [] : remark(howToAddToPath(folder))),
    ...(isPersonLooking()
      ? offer(['doctor', 'check that calls can work'])
      : ['Next: `agy-dispatch doctor` checks that calls can work.']),
  ];
}

export const offCommand = defineCommand({
  summary: 'Refuse every new call until you run `agy-dispatch on`',
  example: 'off --stop',
  options: { stop: { type: 'boolean', describe: 'Also cancel the running and queued jobs' } },
  async run({ stop }) {
    switchOff();
    const cancelled = stop ? await activeJobIds() : [];
    if (stop) await cancelJobs(cancelled);
    return { on: false, cancelled };
  },
  render: ({ cancelled }, { stop }) => [
    ...outcome('look', 'Every new call is refused until `agy-dispatch on`.'),
    ...(stop ? remark(`Cancelled ${plural(cancelled.length, 'job')}.`) : []),
  ],
});

export const onCommand = defineCommand({
  summary: 'Allow calls again',
  example: 'on',
  run() {
    switchOn();
    return { on: true };
  },
  render: () => outcome('good', 'Calls are allowed.'),
});
