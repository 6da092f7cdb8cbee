// Boots Pyodide from bytes that are already here, in the page and in the worker alike.

import { loadPyodide } from "pyodide";

export const LIBRARY = "/lib/python3.14/";
const EMPTY_ZIP = "data:;base64,UEsFBgAAAAAAAAAAAAAAAAAAAAAAAA==";
const NO_PACKAGES = { info: { abi_version: "2026_0" }, packages: {} };

/** Writes out a bundle: a line of JSON that lists [path, size], then the files' bytes. */
export function unpack(FS, buffer) {
  const bytes = new Uint8Array(buffer);
  let start = bytes.indexOf(10) + 1;
  const folders = new Set();
  for (const [path, size] of JSON.parse(new TextDecoder().decode(bytes.subarray(0, start)))) {
    const folder = LIBRARY + path.slice(0, path.lastIndexOf("/") + 1);
    if (!folders.has(folder)) FS.mkdirTree(folder);
    folders.add(folder);
    FS.writeFile(LIBRARY + path, bytes.subarray(start, (start += size)), { canOwn: true });
  }
}

/** `wasm` promises a compiled module, `emscripten` is its glue, and `bundles` are Python files. */
export function boot({ wasm, emscripten, bundles }, options = {}) {
  // With this, Pyodide runs callbacks on stacks of their own, and Chromium sometimes crashes on
  // those. Only `run_sync` needs them.
  delete WebAssembly.Suspending;
  return new Promise((resolve, reject) => {
    // Pyodide takes no compiled module, and only logs a failure to instantiate one.
    const { instantiateStreaming } = WebAssembly;
    WebAssembly.instantiateStreaming = async (_, imports) => {
      WebAssembly.instantiateStreaming = instantiateStreaming;
      const instance = wasm.then((module) => WebAssembly.instantiate(module, imports));
      instance.catch(reject);
      return { instance: await instance, module: await wasm };
    };
    loadPyodide({
      ...options,
      env: { PYTHONPATH: LIBRARY },
      indexURL: "data:,",
      stdLibURL: EMPTY_ZIP,
      lockFileContents: NO_PACKAGES,
      createPyodideModule: emscripten.default,
      fsInit: (FS) => bundles.forEach((bundle) => unpack(FS, bundle)),
    }).then(resolve, reject);
  });
}
