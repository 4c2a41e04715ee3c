import type { Config } from '../base/config/schema.ts';
import { UsageError } from '../base/errors.ts';
import type { Captured } from '../base/os/processes/capture.ts';
import { scrub } from '../base/secrets/scrub.ts';
import { printable } from '../base/text.ts';
import type { Verdict } from '../classifier/verdict.ts';
import { judgeRun } from './call/judge.ts';
import { signInOf } from './sign-in.ts';
import { blankEvidence } from './stream/evidence.ts';
import { probe } from './vendors/binary.ts';
import { inCodexSandbox } from './vendors/codex/host.ts';
import type { Vendor } from './vendors/vendor.ts';

interface Model {
  id: string;
  name: string;
}

/** The models that the vendor offers on the user's route, or why they could not be listed. */
export async function listModels(vendor: Vendor, config: Config): Promise<Model[] | Verdict> {
  if (!vendor.modelsArgs)
    throw new UsageError(
      `${vendor.name} cannot list its models`,
      `See its own documentation; --model takes what \`${vendor.name} --model\` takes.`,
    );
  if (inCodexSandbox()) return judgeRun(blankEvidence(vendor.name, { cause: 'codex-sandbox' }));
  const { args, env, halt } = await signInOf(vendor, config);
  if (halt) return judgeRun(blankEvidence(vendor.name, halt));
  const captured = await probe(vendor, [...args, ...vendor.modelsArgs], { env, timeoutMs: 45_000 });
  const models = parseModels(captured.stdout);
  return captured.exitCode === 0 && models.length > 0 ? models : judgeProbe(vendor, captured);
}

export function parseModels(listing: string): Model[] {
  return [...listing.matchAll(/^(\w[\w.:/-]*)\t(.+)$/gm)].map(([, id = '', name = '']) => ({
    id,
    name: printable(name),
  }));
}

/** A probe fails for the same reasons as a call. It has no answer, so both of its streams are diagnostics. */
export function judgeProbe(vendor: Vendor, captured: Captured): Promise<Verdict> {
  const { stdout, stderr, exitCode, endedBy } = captured;
  const errors = { result: '', typed: '', stderr: scrub(`${stderr.slice(-4000)}\n${stdout.slice(-4000)}`) };
  const ending = { exit_code: exitCode, deadline_hit: endedBy === 'timeout' };
  return judgeRun({ ...blankEvidence(vendor.name), errors, ...ending }, null, []);
}
