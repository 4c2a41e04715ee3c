import { fakeHost } from '../../support/fake-hosts.js';
import { scriptAgy } from '../project.js';

const reason = "The team's allotment is a quota, and it is spent.";
const proposal = {
  classification: 'cli-subscription-cap',
  pattern_list: 'CLI_SUB_CAP_PATTERNS',
  substring: 'allotment drained',
  vendor_exit_code: null,
  reason,
};

export default function scene(world) {
  scriptAgy(world, {
    answers: [
      { error: 'API key not valid. Please pass a valid API key.', code: 400 },
      { error: 'agent executor error: team allotment drained' },
    ],
  });
  fakeHost(world, 'claude', [{ structured: { outcome: 'propose', reason, proposal } }]);
}
