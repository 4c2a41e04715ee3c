// Runs under Wine. Node there cannot make a stream of a Unix pipe, and Wine adds its own variables to a program's, so
// this starts the program with Windows's pipes and exactly the environment that the test asked for.
const { spawn } = require('node:child_process');
const { existsSync, openSync, readFileSync, writeFileSync, writeSync } = require('node:fs');

// Node looks at this whenever a pipe closes, and would fail to open it.
Object.defineProperty(process, 'stderr', { value: null });

const order = process.argv[2];
const { file, args, options } = JSON.parse(readFileSync(order, 'utf8'));
const child = spawn(file, args, options);
writeFileSync(`${order}.pid`, String(child.pid));

// The end of a Unix pipe never arrives here, so the input is a file that grows.
const input = openSync(`${order}.input`, 'r');
const feeding = setInterval(() => {
  const ended = existsSync(`${order}.ended`);
  const more = readFileSync(input);
  if (more.length > 0) child.stdin.write(more);
  if (!ended) return;
  child.stdin.end();
  clearInterval(feeding);
}, 50);

const copyTo = (fd) => (chunk) => {
  for (let sent = 0; sent < chunk.length; ) sent += writeSync(fd, chunk, sent);
};
child.stdin.on('error', () => {});
child.stdout.on('data', copyTo(1));
child.stderr.on('data', copyTo(2));
child.on('error', (error) => writeSync(2, `${error.message}\n`));
child.on('close', (code) => process.exit(code ?? 1));
