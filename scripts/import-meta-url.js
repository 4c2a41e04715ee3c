import { pathToFileURL } from 'node:url';

// yargs reads import.meta.url, which CommonJS lacks.
export const importMetaUrl = /* @__PURE__ */ pathToFileURL(__filename).href;
