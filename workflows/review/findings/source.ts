import type { Config } from '../../../base/config/schema.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { clip, printable } from '../../../base/text.ts';
import { codeReader } from '../opinion/code.ts';
import type { Prepared } from '../prepare.ts';
import type { Finding } from '../result.ts';
import { anchorOf } from './claims.ts';

const MAX_LINE_CHARS = 200;

/** Gives each finding the line that it names, as a reviewer may see it. A key that we found gets none. */
export async function withSourceLines(
  findings: Finding[],
  { change, sections, code }: Prepared,
  config: Config,
): Promise<Finding[]> {
  // Most findings name a line of the change, for which no file need be read.
  const readChange = codeReader({ ...change, readFromTree: undefined }, sections, config);
  const readFile = codeReader(change, sections, config);
  async function lineOf({ file, line, place_exists, reports: [report] }: Finding) {
    if (line === null || !place_exists || !report?.code) return undefined;
    const { rows, isWithheld } = await readChange(file);
    const text =
      rows.find((row) => row.isNew && row.line === line)?.text ?? (await readFile(file)).lines[line - 1];
    // A finding that is carried over has the number that its line had then.
    if (!text || isWithheld || (report.code !== code && report.anchor !== anchorOf(text))) return undefined;
    // Dropping a control character can join the halves of a secret, so the line is masked again.
    return clip(maskSecrets(printable(text)).trim(), MAX_LINE_CHARS) || undefined;
  }
  const quoted: Finding[] = [];
  for (const finding of findings) quoted.push({ ...finding, source_line: await lineOf(finding) });
  return quoted;
}
