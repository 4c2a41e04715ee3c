import { chmodSync, existsSync, readFileSync, statSync } from 'node:fs';
import { isScalar, parseDocument } from 'yaml';
import { configFile } from '../../base/config/environment.ts';
import { configSchema } from '../../base/config/schema.ts';
import { UsageError } from '../../base/errors.ts';
import { decodeText, encodingOf, toUtf8 } from '../../base/input.ts';
import { unfence } from '../../base/json.ts';
import { realPath } from '../../base/os/paths.ts';
import { writePrivate } from '../../base/store/files.ts';
import { parseYaml } from '../../base/yaml.ts';
import { checkSignIns } from '../../wrapper/sign-in.ts';
import type { Route } from '../../wrapper/vendors/agy/settings.ts';
import { VENDOR_NAMES } from '../../wrapper/vendors/index.ts';
import type { SetupStep } from './setup.ts';

/** Plans to save how agy signs in. */
export const planSignIn = (route: Route): SetupStep =>
  planChoice('sign-in', ['vendors', 'agy', 'sign_in'], route);

/** Plans to save whether commands need a sandbox. */
export const planConfine = (confine: boolean): SetupStep =>
  planChoice('commands', ['delegate', 'confine'], confine);

/** Plans to save the user's choice in their config file, whose comments and other keys stay. */
function planChoice(what: SetupStep['what'], key: string[], value: string | boolean): SetupStep {
  const step = { what, path: configFile(), why: `${key.at(-1)}: ${value}` };
  // A link into the user's dotfiles must stay a link.
  const target = realPath(step.path);
  function edit(): string | undefined {
    const before = existsSync(target) ? readFileSync(target) : Buffer.alloc(0);
    decodeText(before, `the config file ${step.path}`);
    return withValue((encodingOf(before) === 'utf-8' ? before : toUtf8(before)).toString(), key, value);
  }
  const after = edit();
  if (after === undefined) return { ...step, action: 'keep' };

  const advice = 'Correct it, then run this again. Nothing was changed.';
  checkSignIns(parseYaml(after, `the config file ${step.path}`, configSchema(VENDOR_NAMES), advice));
  const mode = existsSync(target) ? statSync(target).mode : 0o600;
  // The file is read again, since an earlier step may have saved another choice in it.
  return { ...step, action: 'write', perform: () => chmodSync(writePrivate(target, edit() ?? after), mode) };
}

/** Returns the edited text, or nothing if the value is there already. A BOM, a code fence and CRLF line ends are kept. */
function withValue(text: string, key: string[], value: string | boolean): string | undefined {
  const body = unfence(text);
  const document = parseDocument(body.replace(/\r\n?/g, '\n'));
  if (document.getIn(key) === value) return undefined;
  try {
    for (const path of key.map((_, depth) => key.slice(0, depth))) {
      const node = document.getIn(path, true);
      if (!isScalar(node) || node.value !== null) continue;
      const commentBefore = [node.commentBefore, node.comment].filter(Boolean).join('\n');
      document.setIn(path, Object.assign(document.createNode({}), { commentBefore }));
    }
    document.setIn(key, value);
    const edited = document.toString({ lineWidth: 0, flowCollectionPadding: false }).trimEnd();
    const saved = text.includes('\r\n') ? edited.replaceAll('\n', '\r\n') : edited;
    return body ? text.replace(body, () => saved) : `${saved}\n`;
  } catch (cause) {
    throw new UsageError(
      `the config file ${configFile()} is not YAML in which ${key.join('.')} can be set`,
      'Correct it, or set that key by hand. Nothing was changed.',
      { cause },
    );
  }
}
