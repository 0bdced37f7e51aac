/** scripts/build.js defines this constant. `source` is a hash of the source files and package.json. */
declare const BUILD: { version: string; commit: string | null; source: string };

export const build: typeof BUILD = BUILD;
