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

const KEY = ['vendors', 'agy', 'sign_in'];

/** Plans to save the user's choice in their config file, whose comments and other keys stay. */
export function planSignIn(route: Route): SetupStep {
  const step = { what: 'sign-in', path: configFile(), why: `sign_in: ${route}` } as const;
  // A link into the user's dotfiles must stay a link.
  const target = realPath(step.path);
  const exists = existsSync(target);
  const before = exists ? readFileSync(target) : Buffer.alloc(0);
  decodeText(before, `the config file ${step.path}`);
  const after = withRoute(
    encodingOf(before) === 'utf-8' ? before.toString() : toUtf8(before).toString(),
    route,
  );
  if (after === undefined) return { ...step, action: 'keep' };

  const advice = 'Correct it, then run this again. Nothing was changed.';
  checkSignIns(parseYaml(after, `the config file ${step.path}`, configSchema(VENDOR_NAMES), advice));
  const mode = exists ? statSync(target).mode : 0o600;
  return { ...step, action: 'write', perform: () => chmodSync(writePrivate(target, after), mode) };
}

/** Returns the edited text, or nothing if the route is there already. A BOM, a code fence and CRLF line ends are kept. */
function withRoute(text: string, route: Route): string | undefined {
  const body = unfence(text);
  const document = parseDocument(body.replace(/\r\n?/g, '\n'));
  if (document.getIn(KEY) === route) return undefined;
  try {
    for (const path of [[], KEY.slice(0, 1), KEY.slice(0, 2)]) {
      const node = document.getIn(path, true);
      if (!isScalar(node) || node.value !== null) continue;
      const commentBefore = [node.commentBefore, node.comment].filter(Boolean).join('\n');
      document.setIn(path, Object.assign(document.createNode({}), { commentBefore }));
    }
    document.setIn(KEY, route);
    const edited = document.toString({ lineWidth: 0, flowCollectionPadding: false }).trimEnd();
    const saved = text.includes('\r\n') ? edited.replaceAll('\n', '\r\n') : edited;
    return body ? text.replace(body, () => saved) : `${saved}\n`;
  } catch (cause) {
    throw new UsageError(
      `the config file ${configFile()} is not YAML in which ${KEY.join('.')} can be set`,
      'Correct it, or set that key by hand. Nothing was changed.',
      { cause },
    );
  }
}
