import * as z from 'zod/mini';
import { tryOr } from '../../../../base/errors.ts';

const notebookSchema = z.object({
  metadata: z.optional(z.unknown()),
  cells: z.array(
    z.object({
      cell_type: z.string(),
      source: z.union([z.string(), z.array(z.string())]),
      metadata: z.optional(z.looseObject({ tags: z.optional(z.unknown()) })),
    }),
  ),
});

export const isNotebook = (path: string): boolean => path.endsWith('.ipynb');

/** A notebook's kernel and cells, without their outputs. Any other text is returned as it is. */
export function withoutOutputs(text: string): string {
  const notebook = tryOr(() => z.parse(notebookSchema, JSON.parse(text)), undefined);
  if (!notebook) return text;
  // The state of widgets is an output too.
  const settings = JSON.stringify({ ...Object(notebook.metadata), widgets: undefined });
  const cells = notebook.cells.map(({ cell_type, source, metadata }) => {
    const tags = metadata?.tags ? ` ${JSON.stringify(metadata.tags)}` : '';
    return `# %% [${cell_type}]${tags}\n${[source].flat().join('')}\n`;
  });
  return [`# metadata: ${settings}\n`, ...cells].join('');
}
