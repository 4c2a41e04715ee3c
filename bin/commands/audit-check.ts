import { type AuditCheck, checkAudit } from '../../workflows/review/audit-check.ts';
import { printable } from '../../wrapper/text.ts';
import { defineCommand, json, peerUsageError } from '../cli/command.ts';
import { printResult } from '../cli/output.ts';

export const command = defineCommand({
  summary: 'Say whether a call read certain files',
  example: 'audit check READ_AUDIT_FILE src/retry.ts',
  positionals: {
    audit_file: { type: 'string', required: true, describe: "A call's read_audit_file" },
    path: { type: 'list', required: true, describe: 'Files that it should have read' },
  },
  options: { json },
  describeError: peerUsageError,
  async run({ audit_file, path, json }) {
    const check = await checkAudit(audit_file, path);
    await printResult(check, json, render);
    return check.exit_code;
  },
});

function render({ verdict, files }: AuditCheck): string[] {
  const count = (standing: string) => files.filter((file) => file.verdict === standing).length;
  return [
    ...files.map((file) => `[gate] ${file.verdict} ${printable(file.path)}`),
    `READ_AUDIT_GATE_${verdict} checked=${files.length} pass=${count('PASS')} void=${count('VOID')} inconclusive=${count('INCONCLUSIVE')}`,
  ];
}
