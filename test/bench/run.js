// `npm run bench` runs them all; `npm run bench -- wholeCall` runs one.

import { cpus } from 'node:os';
import { boundary } from './boundary.js';
import * as call from './call.js';
import { largeTask } from './delegation.js';
import * as gate from './gate.js';
import { idleHooks } from './hooks.js';
import * as jobs from './jobs.js';
import { largeMap } from './map.js';
import { createBench } from './measure.js';
import { largeReview, scatteredReview, smallReview } from './review.js';
import * as secrets from './secrets.js';

const wanted = process.argv.slice(2);
const bench = await createBench();
console.log(`Node ${process.version}, ${process.platform}, ${cpus().length} x ${cpus()[0]?.model}`);
try {
  for (const [name, measure] of Object.entries({
    ...call,
    boundary,
    largeMap,
    largeReview,
    smallReview,
    scatteredReview,
    ...secrets,
    ...jobs,
    ...gate,
    largeTask,
    idleHooks,
  })) {
    if (wanted.length === 0 || wanted.includes(name)) await measure(bench);
  }
} finally {
  bench.remove();
}
