/** The release in which each behaviour starts. */
const SINCE = {
  streamInput: '1.1.15',
  survivesToolErrors: '1.1.20',
  softDenials: '1.1.27',
  partialOnTimeout: '1.1.28',
  typedErrors: '1.2.6',
  workspaceAgents: '1.2.11',
  refusesUnknownAgent: '1.3.4',
  baseModelIds: '1.3.4',
  autoMode: '1.3.5',
  renamedTools: '1.4.3',
  settings: '1.4.10',
  finishedReason: '1.4.11',
  typedTimeout: '1.5.0',
  noFetch: '1.5.0',
  noSearch: '1.5.10',
  autoReadsOutside: '1.5.14',
};

export type Build = Record<keyof typeof SINCE, boolean>;

export function describeBuild(version: string): Build {
  const isReached = (since: string) => version.localeCompare(since, 'en', { numeric: true }) >= 0;
  return Object.fromEntries(Object.entries(SINCE).map(([name, since]) => [name, isReached(since)])) as Build;
}
