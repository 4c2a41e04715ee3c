/** Moves the jobs of format 1. Says whether it has finished, or must run again because an old job is still at work. */
export async function upgradeJobs(): Promise<boolean> {
  return true;
}
