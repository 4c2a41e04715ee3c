import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findSecrets, maskSecrets } from '../../../base/secrets/find.ts';
import { rememberWorkspaceSecrets } from '../../../base/secrets/workspace.ts';
import { createWorld } from '../../support/world.js';

const mask = (text, path) => maskSecrets(text, findSecrets(text, path));

test.each([
  ['a.yaml', 'db:\n  password: @\n  host: db'],
  ['a.yaml', '- api_key: @ # for the shop'],
  ['a.yaml', 'client_secret: "@"'],
  ['a.yaml', 'password: |\n  @\nhost: db'],
  ['a.yaml', '- name: DB_PASSWORD\n  value: @'],
  ['a.json', '{"user":"ann","password":"@"}'],
  ['a.toml', "auth_token = '@'"],
  ['a.ini', '[db]\r\npassword = @\r\n'],
  ['a.properties', 'spring.datasource.password=@'],
  ['a.xml', '<server><password>@</password></server>'],
  ['a.config', '<add key="Password" value="@" />'],
  ['a.tf', '  admin_password = "@"'],
  ['a.log', 'web_1  | SMTP_PASSWORD=@'],
])('words under the name of a secret are masked in %s: %j', (path, template) => {
  for (const value of ['plum ostrich canary', 'plum-ostrich', 'sunshine'])
    for (const known of [path, undefined]) {
      const masked = mask(template.replace('@', value), known);
      expect(masked).toBe(template.replace('@', '[scrubbed]'));
      expect(mask(masked, known)).toBe(masked);
    }
});

test.each([
  ['a.ts', 'password: string'],
  ['a.ts', '  password: string | undefined'],
  ['a.ts', '  password: hashedPassword'],
  ['a.ts', 'password = await prompt'],
  ['a.ts', "credentials: 'same-origin'"],
  ['a.py', 'password = getPassword()'],
  ['a.py', 'password = candidate'],
  ['a.py', '    password: the one that the user typed'],
  ['a.py', 'token = next if ready else last'],
  ['a.md', 'Password: ask your administrator for one.'],
  ['a.md', 'Why is my password: field empty?'],
  ['a.yaml', 'id-token: write'],
  ['a.yaml', 'existingSecret: shop-database'],
  ['a.yaml', 'password:\n  type: string'],
  ['a.yaml', 'password: !vault |'],
  ['a.json', '"registry-auth-token": "^4.0.0"'],
  ['a.json', '"password": "Enter your password"'],
  ['locales/fr.json', '"password": "Mot de passe"'],
])('code and prose pass in %s: %j', (path, text) => {
  expect(mask(text, path)).toBe(text);
  if (!path.startsWith('locales')) expect(mask(text)).toBe(text);
});

test("the values of a workspace's secret files are masked anywhere, but not its settings", () => {
  const world = createWorld();
  const settings = {
    DEBUG: 'true',
    PORT: '3000',
    DB_HOST: 'localhost',
    NODE_ENV: 'development',
    DB_USER: 'bookshop',
    DB_PASSWORD: 'bookshop',
    PGPASSWORD: 'postgres',
    AWS_REGION: 'eu-central-1',
    API_URL: 'https://api.shop.test/v1',
    API_KEY: 'your-key-here',
  };
  const lines = Object.entries(settings).map((pair) => `${pair.join('=')}\n`);
  const files = {
    '.env': `${lines.join('')}export SMTP_PASS="fig heron" # mail\nWIDGET=pear-ibis-lantern\nDB=mysql://app:quince%21rook@db/a\n`,
    'services/api/.env.local': 'ADMIN_PASSWORD=marmalade\r\n',
    'config/secrets.yaml': 'stripe:\n  signing: lime wren thimble\n',
    'credentials.json': '{"user":"ann","password":"date\\"swift"}',
    'secrets/db_password': 'kiwi-stork\n',
    '.pgpass': 'db:5432:*:ann:mango-crane\n',
    '.netrc': 'machine a.test login ann password melon-finch\n',
    '../shared.txt': 'TOKEN=olive-robin\n',
    '.codex/auth.json': '{"access_token":"never-opened-at-all"}',
  };
  for (const [name, text] of Object.entries(files)) world.write(name, text);
  symlinkSync('../shared.txt', join(world.project, '.env.shared'));
  execFileSync('mkfifo', [join(world.project, '.env.pipe')]);
  world.git('init');
  rememberWorkspaceSecrets(join(world.project, 'services'));

  const secret = `fig heron,pear-ibis-lantern,quince!rook,marmalade,lime wren thimble,date"swift,kiwi-stork,mango-crane,melon-finch,olive-robin`;
  const plain = [...Object.values(settings), 'marmalades', 'never-opened-at-all'];
  const isMasked = (value) => mask(`saw ${value} here`) === 'saw [scrubbed] here';
  expect([...secret.split(','), ...plain].filter(isMasked)).toEqual(secret.split(','));
});
