import { findSecrets } from '../../secrets/find.ts';
import { isRandom } from '../../secrets/values.ts';

/** A password may hold any character, so everything up to the last `@` goes, unless that starts a scope or a version. */
const SIGN_IN = /(?<=\w:\/\/)(?:[^\s/:"']*:(?!\d+\/)(?:(?!:\/\/)[^\s"'<])*@|[^\s/"']*@)/g;
/** A proxy is often written with no scheme. */
const BARE_SIGN_IN = /(?<=^|[\s="'>])[^\s/:="'<>]+:[^\s/"']*@/g;
const QUERY = /(?<=\w:\/\/[^\s?"']*)\?[^\s"'<,|]*/g;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** A setting without the user names, passwords and queries of its addresses, or nothing if a token is left even so. */
export function withoutCredentials(setting: string): string | undefined {
  const bare = setting.replace(SIGN_IN, '').replace(BARE_SIGN_IN, '').replace(QUERY, '');
  // Some registries put the token in the path.
  const parts = [...bare.matchAll(/\w:\/\/[^\s/]*(\/[^\s"'<,|]*)/g)].flatMap(([, path = '']) =>
    path.split('/'),
  );
  const hasToken = parts.some((part) => part.length >= 16 && isRandom(part) && !UUID.test(part));
  return hasToken || findSecrets(bare).length > 0 ? undefined : bare;
}
