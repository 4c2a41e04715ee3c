import { printable } from '../../base/text.ts';
import { peerUsageError } from '../../base/triad-dispatch.ts';
import { type AuditCheck, checkAudit } from '../../workflows/review/audit-check.ts';
import { defineCommand } from '../cli/command.ts';

export const command = defineCommand({
  summary: 'Check that a call read the files that you name',
  example: 'audit check READ_AUDIT_FILE src/retry.ts',
  positionals: {
    audit_file: { type: 'string', required: true, describe: "The read_audit_file from the call's result" },
    path: { type: 'list', required: true, describe: 'The files that the call should have read' },
  },
  describeError: peerUsageError,
  run: ({ audit_file, path }) => checkAudit(audit_file, path),
  render,
});

function render({ verdict, files }: AuditCheck): string[] {
  const count = (standing: string) => files.filter((file) => file.verdict === standing).length;
  return [
    ...files.map((file) => `[gate] ${file.verdict} ${printable(file.path)}`),
    `READ_AUDIT_GATE_${verdict} checked=${files.length} pass=${count('PASS')} void=${count('VOID')} inconclusive=${count('INCONCLUSIVE')}`,
  ];
}
