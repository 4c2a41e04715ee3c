import { tryOr } from '../../base/errors.ts';
import { listByAge } from '../../base/store/expiry.ts';
import { errorChannels } from '../../classifier/channels.ts';
import { judge } from '../../classifier/judge.ts';
import type { Experience } from '../../classifier/learning/guard.ts';
import { sightingOf } from '../../classifier/learning/match.ts';
import { patternsOf } from '../../wrapper/call/judge.ts';
import { goodRunMarks } from '../../wrapper/state/good-runs.ts';
import { logFolder } from '../../wrapper/state/logs.ts';
import { readRunLog } from '../../wrapper/state/run-logs.ts';
import { vendorNamed } from '../../wrapper/vendors/index.ts';

/** Gathers what the guard holds a proposal against. Each run-log is judged again, by today's built-in patterns alone. */
export function experienceOf(vendor: string): Experience {
  const patterns = patternsOf(vendor);
  const failures = listByAge(logFolder(vendorNamed(vendor), 'runs'))
    .flatMap(({ path }) => tryOr(() => [readRunLog(path).evidence], []))
    .flatMap((evidence) => {
      const { token, basis, open } = judge(evidence, { patterns });
      const isCertain = !open && (basis === 'pattern' || basis === 'code');
      return isCertain ? { token, ...sightingOf(evidence, errorChannels(evidence)) } : [];
    });
  return { failures, goodRuns: goodRunMarks(vendor) };
}
