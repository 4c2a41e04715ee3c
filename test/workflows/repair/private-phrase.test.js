import { expect, test } from 'vitest';
import { seemsPrivate } from '../../../workflows/repair/private-phrase.ts';

test.each([
  'denied on projects/acme/locations/eu',
  'API is off in project acme before',
  'project acme-prod is frozen',
  "team 'Acme Corp' is frozen",
  'organization Blue Acme is frozen',
  '{"account_id":"acme"}',
  'consumer:acme-7 is frozen',
  'user=acme',
  'user acme is frozen',
  'cannot load acme-plan.pdf',
  'conversation id: acme',
  'limit of org-Acme12345',
  'see https://git.acme.io/x?y=1',
  'cannot reach proxy.acme.corp:8080',
  'dial tcp: lookup acme: no such host',
  'arn:aws:iam::1:user/acme',
  'in C:\\Users\\Jo Acme\\work',
  'in /Users/Jo Acme/work',
  'in ~/acme and src/acme.ts',
  'ask @acme or jo@acme.de',
])('%j holds a name', (text) => {
  expect(seemsPrivate(text)).toBe(true);
});

test.each(['3fa9c1d2-aaaa-4bbb-8ccc-000000000001', '123456789012', '10.1.2.3', '2001:db8::1', 'req_011CT9x'])(
  'the id or address %s is private',
  (id) => {
    expect(seemsPrivate(`at ${id} it broke`)).toBe(true);
  },
);

test.each([
  'Your account is not eligible. Run /login at 12:30:45',
  'User location is not supported',
  'team allotment drained for gemini-3.1-pro (code 429)',
  'lookup cloudcode-pa.googleapis.com: no such host',
  'failed to parse settings.json for project settings',
])('%j may be shared', (text) => {
  expect(seemsPrivate(text)).toBe(false);
});
