// The isolated worker: plain Pyodide that answers the engine's requests, one at a time.

import { boot, unpack } from "./interpreter.js";

// The security policy already denies the network. This takes away the means as well.
const WITHHELD = [
  "fetch", "XMLHttpRequest", "WebSocket", "WebSocketStream", "WebTransport", "EventSource",
  "importScripts", "Worker", "SharedWorker", "BroadcastChannel", "FontFace", "Notification",
  "caches", "indexedDB", "navigator", "postMessage", "close",
];

function withhold() {
  for (let scope = globalThis; scope; scope = Object.getPrototypeOf(scope)) {
    for (const name of WITHHELD) delete scope[name];
  }
}

const importBytes = (bytes) =>
  import(`data:text/javascript;base64,${toBase64(bytes)}`);
const toBase64 = (bytes) => new FileReaderSync().readAsDataURL(new Blob([bytes])).split(",")[1];

let pyodide, serve;

const actions = {
  async boot(wasm, emscripten, ...bundles) {
    const [module, glue] = await Promise.all([WebAssembly.compile(wasm), importBytes(emscripten)]);
    const silent = { stdout() {}, stderr() {} };
    pyodide = await boot({ wasm: module, emscripten: glue, bundles }, silent);
    withhold();
    serve = pyodide.pyimport("anatomy.engine.remote").serve;
    pyodide.pyimport("anatomy.engine.core");
  },
  unpack(bundle) {
    unpack(pyodide.FS, bundle);
    pyodide.pyimport("importlib").invalidate_caches();
  },
  async module(name, source) {
    pyodide.registerJsModule(`js_${name}`, { ...(await importBytes(source)) });
  },
  mount(folder, files) {
    const { FS } = pyodide;
    FS.mkdirTree(folder);
    if (FS.isRoot(FS.lookupPath(folder).node)) FS.unmount(folder);
    FS.mount(FS.filesystems.WORKERFS, { blobs: files.map(([name, data]) => ({ name, data })) }, folder);
  },
  ask: (request) => serve(request),
};

self.onmessage = ({ ports: [port] }) => {
  self.onmessage = null;
  const reply = port.postMessage.bind(port);
  let queue = Promise.resolve();
  port.onmessage = ({ data: [action, args] }) => {
    queue = queue
      .then(() => actions[action](...args))
      .then((text) => reply(text ?? ""), (error) => {
        console.warn(error);
        reply(null);
      });
  };
};
