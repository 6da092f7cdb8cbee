// A worker that starts Python once more, draws the first view, and stores the memory that results.

import { take } from "./snapshot.js";

async function rehearse({ urls: [wasm, emscripten, ...bundles], cacheName, key }) {
  const parts = {
    wasm: WebAssembly.compileStreaming(fetch(wasm)),
    emscripten: await import(emscripten),
    bundles: await Promise.all(bundles.map(async (url) => (await fetch(url)).arrayBuffer())),
  };
  const snapshot = await take(parts, "from web.first_view import rehearse; rehearse()");
  await (await caches.open(cacheName)).put(key, new Response(snapshot));
}

const finish = () => postMessage(null);
self.onmessage = ({ data }) => rehearse(data).then(finish, finish);
