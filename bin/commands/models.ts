import { callOptions } from '../../workflows/call/options.ts';
import { readConfigForProbes } from '../../workflows/context.ts';
import { verdictReport } from '../../wrapper/call/report.ts';
import { listModels } from '../../wrapper/models.ts';
import { vendorNamed } from '../../wrapper/vendors/index.ts';
import { defineCommand } from '../cli/command.ts';
import { printJson, table } from '../cli/output.ts';
import { logFailure } from './call.ts';

export const command = defineCommand({
  summary: 'List the models that you can give to --model',
  example: 'models',
  options: { vendor: callOptions.vendor },
  async run(values) {
    const vendor = vendorNamed(values.vendor);
    const models = await listModels(vendor, await readConfigForProbes());
    if (Array.isArray(models)) return models;
    const report = verdictReport(models, { vendor: vendor.name });
    if (values.json) await printJson(report);
    logFailure(report);
    return report.exit_code;
  },
  render: (models) => table(models.map(({ id, name }) => [id, name])),
});
