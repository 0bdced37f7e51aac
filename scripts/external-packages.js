// Resolving and loading many small modules would dominate a short command's time. So every package is bundled, except
// these, which read their own files at run time.
export const EXTERNAL_PACKAGES = [
  "@resvg/resvg-js",
  "canvas",
  "esbuild",
  "pdfkit",
  "piscina",
  "svg-to-pdfkit",
  "write-file-atomic",
];
