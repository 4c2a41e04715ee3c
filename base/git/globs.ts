/** As in .gitignore and `:(glob)`: `*` stays within a folder, `**` crosses them, and a folder stands for all in it. */
export const pathspec = (glob: string) => `:(top,glob)${glob.replace(/^\.?(\/|$)/, '')}`;
