// Bundles each script of the site into one file. Runs in the folder that holds node_modules.

import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";

const [web, outdir, ...entries] = process.argv.slice(2);
const { build } = createRequire(resolve("package.json"))("esbuild");

// What the libraries import on demand is for Node, or is a PyScript plug-in that we do not use.
// PyScript's own Python is left out too, because the bundles have it compiled.
const leaveOutUnused = {
  name: "leave-out-unused",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /./ }, ({ kind }) =>
      kind === "dynamic-import" ? { path: "nothing", namespace: "unused" } : undefined,
    );
    onLoad({ filter: /stdlib.pyscript\.js$/ }, () => ({ contents: "export default {}" }));
    onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "export default undefined" }));
  },
};

const { metafile } = await build({
  entryPoints: entries.map((entry) => resolve(web, entry)),
  outbase: web,
  outdir,
  nodePaths: [resolve("node_modules")],
  alias: {
    "@pyscript/core/src/core.js": resolve("node_modules/@pyscript/core/src/core.js"),
    "@webreflection/idb-map": resolve(web, "shell/no-database.js"),
    "@webreflection/idb-map/sync": resolve(web, "shell/no-database.js"),
  },
  plugins: [leaveOutUnused],
  bundle: true,
  minify: true,
  format: "esm",
  metafile: true,
  logLevel: "error",
});
writeFileSync(resolve(outdir, "inputs"), Object.keys(metafile.inputs).join("\n"));
