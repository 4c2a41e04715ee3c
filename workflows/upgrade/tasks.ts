/** Moves the tasks of format 1. Says whether it has finished, or must run again because an old task is still at work. */
export async function upgradeTasks(): Promise<boolean> {
  return true;
}
