const MAX_DEPTH = 200;

/** `JSON.parse` takes any nesting, but `JSON.stringify` and validators run out of stack on it. */
export function isTooDeep(value: unknown, room = MAX_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return room === 0 || Object.values(value).some((member) => isTooDeep(member, room - 1));
}
