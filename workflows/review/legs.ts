import { type Call, resolveCall } from '../../wrapper/call/request.ts';
import { loadConfig } from '../../wrapper/config.ts';
import { UsageError } from '../../wrapper/errors.ts';
import { installedVendors, requireBinary } from '../../wrapper/vendors/binary.ts';
import { VENDORS, vendorNamed } from '../../wrapper/vendors/index.ts';
import type { ReviewRequest } from './request.ts';
import type { LegResult } from './result.ts';

export type Leg = Pick<LegResult, 'name' | 'vendor' | 'model' | 'effort' | 'family'>;

/** Every leg is checked as its call will be, so that none is spent before another is refused. */
export async function chooseLegs(request: ReviewRequest, cwd: string): Promise<Leg[]> {
  const installed = installedVendors().map(({ name }) => name);
  const names =
    request.legs ??
    (await loadConfig()).review?.legs ??
    (installed.length > 0 ? installed : [vendorNamed().name]);
  if (names.length === 0)
    throw new UsageError('there are no legs', 'Name some with --legs, such as agy,claude,codex.');

  const legs = await Promise.all(
    names.map(async (name): Promise<Leg> => {
      const [, vendor = '', named] = /^([^:]*)(?::(.*))?$/s.exec(name) ?? [];
      const { effort, timeoutSeconds } = request;
      const call = await resolveCall(
        { prompt: 'review', vendor, model: named, effort, timeoutSeconds, cwd },
        () => cwd,
      );
      requireBinary(call.vendor);
      return {
        name,
        vendor,
        model: call.model ?? null,
        effort: call.effort ?? null,
        family: familyOf(call),
      };
    }),
  );
  const twice = legs.find((leg, index) => legs.findIndex((other) => isSameLeg(leg, other)) < index);
  if (twice)
    throw new UsageError(
      `the leg ${twice.name} is named twice`,
      'Name each once, or give them different models, as in agy:MODEL.',
    );
  return legs;
}

export function isSameLeg(a: Leg, b: Leg): boolean {
  return a.vendor === b.vendor && a.model === b.model && a.effort === b.effort;
}

/** agy also serves other makers' models, so the family follows the model's name. */
function familyOf({ vendor, model = '' }: Call): string {
  return (VENDORS.find(({ familyModels }) => familyModels.test(model)) ?? vendor).family;
}
