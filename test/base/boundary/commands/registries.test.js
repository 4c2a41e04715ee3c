import { expect, test } from 'vitest';
import { readSettings } from '../../../../base/boundary/commands/registries.ts';
import { confinedVariables, withoutCredentials } from '../../../../base/boundary/commands/variables.ts';
import { enterWorld } from './scene.js';

const OPEN = 'https://registry.example/all/';
const CLOSED = 'https://me:canary@registry.example/all/';
const reference = (name) => `\${${name}}`;

test.each([
  [CLOSED, OPEN],
  ['https://canary@registry.example/all/', OPEN],
  ['https://me@corp.example:can@ry/1@registry.example/all/', OPEN],
  [`${OPEN}?token=canary`, OPEN],
  [`${CLOSED},${CLOSED}|direct`, `${OPEN},${OPEN}|direct`],
  ['me:canary@proxy.example:3128', 'proxy.example:3128'],
  ['http://localhost:4873/@scope/', 'http://localhost:4873/@scope/'],
  [
    'https://gitlab.example/api/v4/projects/12345678/packages/npm/',
    'https://gitlab.example/api/v4/projects/12345678/packages/npm/',
  ],
  ['https://registry.example/x7Kq2mZp9Lw4Rt8Vb3Nc/team/', undefined],
])('the address %s is passed as %s', (address, passed) => {
  expect(withoutCredentials(address)).toBe(passed);
});

test.each([
  [
    '.npmrc',
    `@corp:registry=${CLOSED}\n//registry.example/:_authToken=canary\n_auth = canary\n; canary`,
    `@corp:registry=${OPEN}`,
  ],
  ['.yarnrc', `"@corp:registry" "${OPEN}"\n_authToken canary`, `"@corp:registry" "${OPEN}"`],
  [
    '.yarnrc.yml',
    `npmScopes:\n  corp: { npmRegistryServer: "${OPEN}", npmAuthToken: canary }`,
    `npmRegistryServer: ${OPEN}`,
  ],
  [
    '.config/pip/pip.conf',
    `[global]\nextra-index-url =\n  ${CLOSED}\n  ${CLOSED}\n`,
    `[global]\nextra-index-url = ${OPEN} ${OPEN}`,
  ],
  ['.config/uv/uv.toml', `[[index]]\nurl = "${CLOSED}"\ndefault = true`, `url = "${OPEN}"\ndefault = true`],
  [
    '.cargo/config.toml',
    `[registries.corp]\nindex = "sparse+${OPEN}"\ntoken = "canary"\n[env]\nA = "canary"`,
    `index = "sparse+${OPEN}"`,
  ],
  ['.config/go/env', `GOPROXY=${CLOSED},direct`, `GOPROXY=${OPEN},direct`],
  [
    '.m2/settings.xml',
    `<?xml version="1.0"?><settings xmlns="x"><!-- canary --><servers><server><id>corp</id><password><![CDATA[<canary>]]></password></server></servers>
     <mirrors><mirror><id>corp</id><url>${CLOSED}</url><mirrorOf>*</mirrorOf></mirror></mirrors></settings>`,
    `<settings><mirrors><mirror><id>corp</id><url>${OPEN}</url><mirrorOf>*</mirrorOf></mirror></mirrors></settings>`,
  ],
  [
    '.gradle/gradle.properties',
    'systemProp.https.proxyHost=proxy\nsystemProp.https.proxyPassword=canary',
    'proxyHost=proxy',
  ],
])('%s keeps its addresses and loses its credentials', (name, content, kept) => {
  enterWorld().write(`../home/${name}`, content);
  const [{ text, withheld }] = readSettings([]);

  expect(text).toContain(kept);
  expect(text).not.toContain('canary');
  expect(withheld).toEqual([]);
});

test('a token that a file takes from a variable is named, and is never written out', () => {
  const world = enterWorld(undefined, { NPM_TOKEN: 'canary', HOST: 'registry.example' });
  const token = `//registry.example/:_authToken=${reference('NPM_TOKEN')}`;
  world.write(
    '../home/.npmrc',
    `registry=https://${reference('HOST')}/all/\ncafile=/certs/corp.pem\n${token}\n`,
  );

  expect(readSettings([])).toMatchObject([
    {
      text: `registry=${OPEN}\ncafile=/certs/corp.pem\n`,
      withheld: ['NPM_TOKEN'],
      certificates: ['/certs/corp.pem'],
    },
  ]);
  expect(readSettings(['NPM_TOKEN'])[0].text).toContain(token);
});

test('proxies come only with the network, and no address brings its password', () => {
  enterWorld(undefined, {
    https_proxy: CLOSED,
    PIP_INDEX_URL: CLOSED,
    npm_config__auth: 'canary',
    ODD: 'canary',
  });
  const { PATH } = process.env;

  expect(confinedVariables([], false)).toEqual({ PATH, PIP_INDEX_URL: OPEN });
  expect(confinedVariables([], true)).toEqual({ PATH, PIP_INDEX_URL: OPEN, https_proxy: OPEN });
});
