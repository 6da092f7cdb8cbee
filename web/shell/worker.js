// The isolated worker: plain Pyodide that answers the engine's requests, one at a time.

import { boot } from "./vendor/interpreter.js";
import { restore } from "./vendor/snapshot.js";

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
  import(`data:text/javascript,${encodeURIComponent(new TextDecoder().decode(bytes))}`);

let pyodide, serve;
let compileOptions; // the page's, so that both use the same machine code

const actions = {
  async boot(snapshot, wasm, emscripten, ...bundles) {
    const module = WebAssembly.compile(wasm, compileOptions);
    const parts = { wasm: module, emscripten: await importBytes(emscripten), bundles };
    const silent = { stdout() {}, stderr() {} };
    pyodide = snapshot && (await restore(parts, snapshot, silent).catch(() => {}));
    pyodide ||= await boot(parts, silent);
    withhold();
    serve = pyodide.pyimport("anatomy.engine.remote").serve;
    pyodide.runPython("import random; random.seed()"); // a snapshot always holds the same state
    pyodide.runPython("import anatomy.engine.core");
  },
  async module(name, source) {
    pyodide.registerJsModule(`js_${name}`, { ...(await importBytes(source)) });
  },
  /** Blobs are read only as Python asks for their bytes. */
  mount(folder, files) {
    const { FS } = pyodide;
    FS.mkdirTree(folder);
    if (FS.isRoot(FS.lookupPath(folder).node)) FS.unmount(folder);
    try {
      new FileReaderSync().readAsText(new Blob(["?"]));
    } catch {
      return "no blobs"; // WebKit reads none in a worker without an origin
    }
    const blobs = files.map(([name, data]) => ({ name, data }));
    FS.mount(FS.filesystems.WORKERFS, { blobs }, folder);
  },
  write(path, buffer) {
    pyodide.FS.mkdirTree(pyodide.PATH.dirname(path));
    pyodide.FS.writeFile(path, new Uint8Array(buffer), { canOwn: true });
  },
  ask: (request) => serve(request),
};

self.onmessage = ({ data, ports: [port] }) => {
  compileOptions = data;
  self.onmessage = null;
  const reply = port.postMessage.bind(port);
  let queue = Promise.resolve();
  port.onmessage = ({ data: [action, args] }) => {
    queue = queue
      .then(() => actions[action](...args))
      .then((text) => reply(text ?? ""), (error) => reply({ error: String(error) }));
  };
};
