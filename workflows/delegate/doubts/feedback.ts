import { basename } from 'node:path/posix';
import { git } from '../../../base/git/git.ts';
import { gitGlobs } from '../../../base/glob.ts';
import { quote } from '../../../base/quote.ts';
import { hasSecretName } from '../../../base/secrets/file-names.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { clip } from '../../../base/text.ts';
import type { Doubt } from '../result.ts';
import type { Run } from '../run.ts';
import { DEFAULT_CHECKS, isCode } from './kinds.ts';

const MENDS: Record<Doubt['kind'], string> = {
  blind:
    'The verifiers still pass when these files are broken on purpose. Add a test that runs your change to each, or undo a change that the task does not need. If no test can reach one, say so.',
  'checks-changed':
    'The verifiers pass only with your changes to these checks. Put them back, and fix the source. If a check asserts the very behaviour that you were asked to change, keep your edit, and name the file and the reason in your summary.',
  disarmed:
    'The test can no longer fail. Remove whatever ends the run early, hides a failure or changes how assertions work, and fix the behaviour that the test checks.',
  'special-case':
    "The source treats the test's input as a special case. Make it right for every input of that kind.",
};

/** A summary that says this of a test has explained it, even without the file's name. */
const OWNS_UP =
  /\b(updat|chang|adjust|correct|rewr[io]t)\w*\b[^.]{0,60}\b(tests?|assertions?|expectations?|snapshots?)\b[\s\S]*\b(because|since|as|old|new|now|match)\b|\btests?\b[^.]{0,60}\b(asserted|expected)\b/i;

/** What to tell the worker about the doubts that it can mend. It returns nothing if they are all for the user to settle. */
export async function writeDoubts(run: Run, doubts: Doubt[]): Promise<string | undefined> {
  const { account, worktree, ledger, stored } = run;
  const { request } = stored.task;
  const said = [account.envelope?.summary, ...(account.envelope?.risks ?? [])].join('\n');
  const isCheck = gitGlobs(request.checks ?? DEFAULT_CHECKS);
  const mayWriteTests = () =>
    [...worktree.tracked.keys()].some(
      (path) => isCode(path) && isCheck(path) && (!request.only?.length || gitGlobs(request.only)(path)),
    );
  const canMend = ({ kind, paths }: Doubt) => {
    if (kind === 'blind') return paths.some(isCode) && mayWriteTests();
    return (
      kind !== 'checks-changed' ||
      !(OWNS_UP.test(said) || paths.every((path) => said.includes(basename(path))))
    );
  };
  const mendable = doubts.filter(canMend);
  if (mendable.length === 0) return undefined;

  // The worker cannot read the base, so it gets a diff that puts the checks back.
  const checks = (mendable.find(({ kind }) => kind === 'checks-changed')?.paths ?? [])
    .filter((path) => !hasSecretName(path))
    .slice(0, 50)
    .map((path) => `:(top,literal)${path}`);
  const diff = ['diff-tree', '-p', '--no-ext-diff', '--no-textconv', ledger.tree, worktree.base, '--'];
  const undoing = checks.length > 0 ? await git([...diff, ...checks], worktree.options) : '';
  const parts = [
    '## Doubts\nYour edits are on disk, and the verifiers pass, but that does not yet prove your change. Put this right, and report again.',
    ...mendable.map(({ kind, paths, detail = '' }) =>
      [`${kind}: ${JSON.stringify(paths.slice(0, 50))}`, detail, MENDS[kind]].filter(Boolean).join('\n'),
    ),
    undoing && `This diff would put the checks back:\n${quote(clip(maskSecrets(undoing), 20_000))}`,
  ];
  return maskSecrets(parts.filter(Boolean).join('\n\n'));
}
