import { verdictReport } from '../../wrapper/call/make-report.ts';
import { listModels } from '../../wrapper/models.ts';
import { vendorNamed } from '../../wrapper/vendors/index.ts';
import { modelOptions } from '../cli/call-options.ts';
import { defineCommand, json } from '../cli/command.ts';
import { printJson, printResult, table } from '../cli/output.ts';
import { logFailure } from '../cli/run-call.ts';

export const command = defineCommand({
  summary: 'List the ids that --model takes',
  example: 'models',
  options: { vendor: modelOptions.vendor, json },
  async run(values) {
    const vendor = vendorNamed(values.vendor);
    const models = await listModels(vendor);
    if (Array.isArray(models)) {
      await printResult(models, values.json, () => table(models.map(({ id, name }) => [id, name])));
      return 0;
    }
    const report = verdictReport(models, { vendor: vendor.name });
    if (values.json) await printJson(report);
    logFailure(report);
    return report.exit_code;
  },
});
