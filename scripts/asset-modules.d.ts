declare module '*.yaml' {
  /** The shape of every pattern list is checked by test/classifier/patterns.test.js. */
  const lists: import('../classifier/patterns.ts').PatternLists;
  export default lists;
}

declare module '*.md' {
  const file: { text: string; digest: string };
  export default file;
}
