import { expect, test, vi } from 'vitest';
import { isInside } from '../../../base/os/paths.ts';
import {
  programFolders,
  toolchainFolders,
  toolchainHomeFiles,
  toolchainVariables,
} from '../../../base/os/toolchains.ts';
import { createScratch } from './sandbox/scratch.js';

const words = (text = '') => text.split(/\s+/).filter(Boolean);
const PERSONAL = words('.ssh/key .npmrc .local/share/keyrings/login .config/gh/hosts.yml Documents/letter');

/** Every path is in the home folder. The program is `tool`, in the first folder of `path`. */
function install({ path, link, script = '', programs, needs, keeps }) {
  const scratch = createScratch(
    [...PERSONAL, ...words(needs), ...words(keeps)].map((file) => `home/${file}`),
  );
  const at = (file) => scratch.at(`home/${file}`);
  for (const name of Object.keys(process.env))
    if (/_(HOME|ROOT|DIR|ENV|PREFIX)$|^GOROOT$|^PYTHONUSERBASE$/.test(name)) vi.stubEnv(name, undefined);
  for (const file of words(programs)) scratch.write(`home/${file}`, '', 0o755);
  const tool = `${words(path)[0]}/tool`;
  if (link) scratch.link(`home/${tool}`, at(link));
  else scratch.write(`home/${tool}`, script.replaceAll('HERE', at('.')), 0o755);
  vi.stubEnv('PATH', [...words(path).map(at), '/bin'].join(':'));
  return { ...scratch, at, tool };
}

test.each(
  Object.entries({
    '~/bin': { path: 'bin', keeps: 'share/notes src/project/.env' },
    'the home folder on PATH': { path: '.' },
    '~/.local/bin': { path: '.local/bin', needs: '.local/lib/python3/site-packages/x.py' },
    'a link to a download': { path: 'bin', link: 'Documents/tool', programs: 'Documents/tool' },
    "a project's bin": { path: 'app/bin', keeps: 'app/.env app/config/master.key' },
    "a tool's own folder": { path: '.fly', keeps: '.fly/config.yml' },
    rustup: {
      path: '.cargo/bin',
      programs: '.cargo/bin/rustup',
      needs: '.rustup/toolchains/stable/bin/rustc .rustup/settings.toml',
      keeps: '.cargo/credentials.toml',
    },
    nvm: {
      path: '.nvm/versions/node/v22/bin',
      needs: '.nvm/versions/node/v22/lib/node_modules/npm/index.js',
    },
    volta: { path: '.volta/bin', needs: '.volta/tools/image/node/22/bin/node' },
    asdf: { path: '.asdf/shims', needs: '.asdf/installs/ruby/3/bin/ruby' },
    pyenv: { path: '.pyenv/shims', needs: '.pyenv/versions/3.12/bin/python .pyenv/libexec/pyenv' },
    mise: { path: '.local/share/mise/shims', needs: '.local/share/mise/installs/go/1/bin/go' },
    sdkman: { path: '.sdkman/candidates/java/21/bin', needs: '.sdkman/candidates/java/21/conf/security' },
    Go: { path: 'sdk/go/bin', needs: 'sdk/go/pkg/tool/compile sdk/go/src/fmt/print.go sdk/go/go.env' },
    conda: {
      path: 'conda/bin',
      needs: 'conda/conda-meta/history conda/ssl/cacert.pem conda/lib/libz.so',
      keeps: 'conda/.condarc',
    },
    Homebrew: {
      path: 'brew/bin',
      link: 'brew/Cellar/tool/1/bin/tool',
      programs: 'brew/Cellar/tool/1/bin/tool',
      needs: 'brew/Cellar/icu/1/lib/icu.so brew/opt/icu',
      keeps: 'brew/var/postgres/data',
    },
    'a global npm package': {
      path: '.npm-global/bin',
      link: '.npm-global/lib/node_modules/tool/cli.js',
      programs: '.npm-global/lib/node_modules/tool/cli.js',
      needs: '.npm-global/lib/node_modules/other/index.js',
      keeps: '.npm-global/etc/npmrc',
    },
    'a virtualenv': {
      path: '.local/bin',
      script: '#!HERE/envs/a/bin/python\n',
      programs: 'envs/a/bin/python',
      needs: 'envs/a/pyvenv.cfg envs/a/lib/x.py',
    },
    'an interpreter on PATH': {
      path: 'bin deno/bin',
      script: '#!/usr/bin/env -S deno run\n',
      programs: 'deno/bin/deno',
    },
    'a launcher with variables': {
      path: 'bin',
      script: `#!/bin/sh\nTOP=~/opt\nREAL="\${TOOL_REAL:-$TOP/tool}"\nexec -a tool \\\n  "$REAL" "$@"\n`,
      programs: 'opt/tool',
      keeps: 'opt/notes',
    },
    'a launcher that finds its own folder': {
      path: 'bin',
      script: `#!/bin/bash\nroot="$(cd "$(dirname "$(readlink -f "$0")")/.." && pwd)"\n"$root/opt/tool" "$@"\n`,
      programs: 'opt/tool',
    },
    'a launcher': {
      path: 'bin',
      script: `#!/bin/sh\ncat HERE/.ssh/key\nexec "$HOME/rt/node" --flag 'HERE/x/lib/main.cjs' ~/.npmrc "$@"\n`,
      programs: 'rt/node',
      needs: 'x/lib/main.cjs x/lib/chunk.cjs',
      keeps: 'x/.env',
    },
  }),
)('%s shows what it needs, and nothing personal', (_, layout) => {
  const { at, tool } = install(layout);
  const wanted = [tool, ...words(layout.programs), ...words(layout.needs)];
  for (const folders of [programFolders('tool'), toolchainFolders()]) {
    const isShown = (file) => folders.some((folder) => isInside(at(file), folder));
    expect(wanted.filter((file) => !isShown(file))).toEqual([]);
    expect([...PERSONAL, ...words(layout.keeps)].filter(isShown)).toEqual([]);
  }
});

test('a version manager is told where it is, and which versions are the default', () => {
  const { at, write } = install({ path: '.pyenv/shims' });
  write('home/.config/mise/config.toml', '[env]\nTOKEN = "made-up"\n[tools]\nnode = "22"\n[settings]\n');
  vi.stubEnv('PYENV_VERSION', '3.12');
  expect(toolchainVariables()).toMatchObject({
    PYENV_ROOT: at('.pyenv'),
    PYENV_VERSION: '3.12',
    PYTHONUSERBASE: at('.local'),
  });
  expect(toolchainHomeFiles()).toEqual({ '.config/mise/config.toml': '[tools]\nnode = "22"\n' });
});
