/** A worker's report. `files` maps each path to its kind of change. */
export function envelope(files = {}, fields = {}) {
  return {
    status: 'completed',
    summary: 'Done.',
    files_changed: Object.entries(files).map(([path, change]) => ({ path, change })),
    commands_run: [],
    tests_run: [],
    risks: [],
    open_questions: [],
    confidence: 0.9,
    requires_human: false,
    ...fields,
  };
}
