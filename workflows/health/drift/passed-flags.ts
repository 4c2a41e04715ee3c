import { AGENT_KINDS } from '../../../wrapper/vendors/agy/agents.ts';
import { invoke } from '../../../wrapper/vendors/agy/invocation.ts';
import type { AttemptRequest } from '../../../wrapper/vendors/vendor.ts';

/** Every flag that some call gives to this version of agy, or to the newest when the version is unknown. */
export function passedFlags(version = '999999.0.0'): string[] {
  const everyOption = {
    ...{ version, prompt: 'x', cwd: '/', model: 'x', effort: 'x', conversation: 'x', timeoutMs: 60_000 },
    schema: { json: {}, check: (value: unknown) => ({ value }) },
  } satisfies Partial<AttemptRequest>;
  const boundary = { permissions: { allow: [], deny: [], ask: [] }, temporary: '/' };
  const args = [...AGENT_KINDS, 'permissive'].flatMap((profile) => {
    const request = { ...everyOption, profile } as AttemptRequest;
    return invoke(request, { route: 'account', args: [] }, profile === 'permissive' ? undefined : boundary)
      .args;
  });
  return [...new Set(args.filter((word) => word.startsWith('-')))];
}
