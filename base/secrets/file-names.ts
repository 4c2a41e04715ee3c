import { pathKey, standardPath } from '../os/path.ts';

const DATA = String.raw`\.(?:json|ya?ml|toml|ini|txt|xml|csv|cfg|conf|properties|db)`;
const COPY = String.raw`(?:\.(?:bak|backup|old|orig|save)|~)?`;

/**
 * `names` matches the end of a path, from the start of a file's or folder's name. `clue` matches every such path too.
 * Compiling all the names takes several milliseconds, so each is run only on a path that holds its clue.
 */
function kind(clue: RegExp, names: string) {
  return { clue, pattern: new RegExp(`(?<![^/])(?:${names})${COPY}$`, 'i') };
}

export const SECRET_FILES = [
  // Variables for a process.
  kind(
    /env|\.vars/i,
    String.raw`\.env(?:rc)?(?:[._-][^/]*)?|[^/]+\.env(?:\.(?:local|dev|prod|production|staging))?|\.flaskenv|\.dev\.vars(?:\.[^/]+)?`,
  ),
  // What tools keep their sign-in in.
  kind(
    /rc(?:$|[.~])|pass|credentials|cfg|boto|\.cnf|authinfo|vault/i,
    String.raw`[._]netrc|\.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|s3cfg|boto|my\.cnf|mylogin\.cnf|authinfo|terraformrc|sentryclirc|vault[_-](?:token|pass(?:word)?)(?:\.txt)?)`,
  ),
  kind(
    /conf|hosts\.|settings\.|auth|token|key/i,
    String.raw`\.docker/config\.json|\.kube/config|gh/hosts\.yml|\.m2/settings\.xml|(?:auth|token|oauth_creds|local\.settings)\.json|rclone\.conf|pgpass\.conf|wp-config\.php|key(?:store)?\.properties`,
  ),
  kind(
    /kubeconfig/i,
    `(?:[^/]+[._-])?kubeconfig(?:[._-](?:[^/.]+(?=${DATA})|prod|production|staging|dev|local))?(?:${DATA})?`,
  ),
  // Data that is named for what it holds. Source code with such a name, as secrets.ts, is sent.
  kind(
    /cred|secret|passwords|key/i,
    String.raw`\.?(?:credentials|secrets?)|[^/]+\.secrets?|(?:[^/]*[._-])?(?:credentials|creds|secrets?|passwords|(?:api|access)[_-]?keys?)(?:[._-][^/]{1,60})?${DATA}|\.?secrets/[^/.]+(?:${DATA})?`,
  ),
  kind(
    /account|adminsdk|key\./i,
    String.raw`[^/]*(?:service[_-]?account|firebase-adminsdk|[_-]key(?=\.))[^/]{0,100}\.json`,
  ),
  // Keys, their stores, and Terraform's state.
  kind(
    /[rd]sa|ed25519|ssh_host|secring/i,
    String.raw`id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^/.]+)?|ssh_host_\w+_key|[^/.]+_(?:rsa|ed25519)|secring\.gpg`,
  ),
  kind(
    /\.(?:p[e81fkp]|key|j[kc]|kdb|ovpn|publish|tf)/i,
    String.raw`[^/]+\.(?:pem|key|p8|p12|pfx|pkcs12|ppk|jks|jceks|keystore|keytab|kdbx?|ovpn|publishsettings|tfstate(?:\.\d+)?|tfvars(?:\.json)?)`,
  ),
];
const HARMLESS =
  /[._-](?:example|sample|template|tmpl|tpl|dist|schema)(?:\.\w+)?$|(?:^|\/)\.?(?:example|sample|template)\.env$|\.(?:[cm]?[jt]s|md)$/i;

/** Whether a file is of a kind that exists to hold secrets. */
export function hasSecretName(path: string): boolean {
  return (
    SECRET_FILES.some(({ clue, pattern }) => clue.test(path) && pattern.test(path)) && !HARMLESS.test(path)
  );
}

const isNamedSignIn = (path: string, named = process.env.GOOGLE_APPLICATION_CREDENTIALS) =>
  named !== undefined && pathKey(path) === pathKey(standardPath(named));

/** Whether a path may be a vendor's stored sign-in, which we never open. */
export const isSignIn = (path: string): boolean =>
  /(?:^|\/)(?:auth\.json|oauth_creds\.json|\.credentials\.json|\.claude\.json|application_default_credentials\.json)[^/]*$|\/\.(?:gemini|antigravity)\/.*(?:token|cred|account)/i.test(
    path,
  ) || isNamedSignIn(path);

/** A pipeline may have a secret file's name, as scan-secrets.yml has, but its values are code. */
export const isPipeline = (path: string): boolean =>
  /(?:^|\/)\.(?:(?:github|gitea|forgejo)\/workflows|gitlab\/ci|circleci|buildkite|woodpecker)\/.*\.ya?ml$/.test(
    path,
  );
