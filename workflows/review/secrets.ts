import type { Section } from './diff.ts';

const SECRET_NAME =
  /(?:^|\/)(?:\.env(?:\.[^/]+)?|[^/]+\.env|\.envrc|\.(?:netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)|id_(?:rsa|dsa|ecdsa|ed25519)(?:_[^/.]+)?|\.?(?:credentials|secrets?)(?:\.(?:json|ya?ml|toml|ini|txt))?|(?:client_secret|service[_-]account)[^/]*\.json|[^/]+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfvars))$/i;
const TEMPLATE = /\.(?:example|sample|template|dist)$/i;

/** The heading alone is not enough: code that handles keys holds it too. */
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----(?:\\n|\s)+[+-]?[A-Za-z0-9+/]{40}/;

export function looksSecret({ path, formerPath = path, text }: Section): boolean {
  return (
    [path, formerPath].some((name) => SECRET_NAME.test(name) && !TEMPLATE.test(name)) ||
    PRIVATE_KEY.test(text)
  );
}

export function isBinary({ text }: Section): boolean {
  return /\n(?:Binary files [^\n]* differ|GIT binary patch)\n/.test(text);
}
