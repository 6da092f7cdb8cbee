// Fetches the release's assets, checks them, and keeps them for the next visit.
// The build compresses each, so any host serves it small. They are kept decoded.

import { brotliStream, loadBrotli } from "./brotli.js";

export const STALL_MS = 15_000;

export const release = JSON.parse(document.getElementById("release").textContent);
export const home = new URL(".", location.href).href;
export const urlOf = (name) => home + release.assets[name].file;
export const cacheName = `anatomy-site ${home}`;

/** Undefined without https, or where storage is denied: the site then works online only. */
export const store = (async () => caches.open(cacheName))().catch(() => {});
const fromStore = async (name) => caches.match(urlOf(name), { cacheName });

/** Whether an earlier visit left its service worker here, and most likely the release too. */
export function isReturning() {
  try {
    return Boolean(navigator.serviceWorker.controller);
  } catch {
    return false;
  }
}

// On a crowded network one file may wait for the others, so a stall is silence on all of them.
const running = new Set();
let watchdog;
function heard() {
  clearTimeout(watchdog);
  watchdog = setTimeout(() => running.forEach((download) => download.abort()), STALL_MS);
}

let brotli;
const needBrotli = () =>
  (brotli ??= downloadAtStart("brotli").then(loadBrotli, (error) => {
    brotli = undefined;
    throw error;
  }));

/** gzip is the outer layer, for its checksum. */
function decoded(name, body) {
  const checked = body.pipeThrough(new DecompressionStream("gzip"));
  return name === "brotli" ? checked : checked.pipeThrough(brotliStream(needBrotli()));
}

async function transfer(name, cache, progress) {
  const download = new AbortController();
  running.add(download);
  heard();
  try {
    const response = await fetch(urlOf(name), { cache, signal: download.signal });
    if (!response.ok) throw new Error(`${urlOf(name)}: ${response.status}`);
    let received = 0;
    const meter = new TransformStream({
      transform(chunk, stream) {
        heard();
        progress((received += chunk.length));
        stream.enqueue(chunk);
      },
    });
    const bytes = await new Response(decoded(name, response.body.pipeThrough(meter))).arrayBuffer();
    if (received !== release.assets[name].size) throw new Error(`${urlOf(name)}: wrong size`);
    return bytes;
  } finally {
    running.delete(download);
  }
}

const transfers = new Map();

/** Writing to the store would slow the start, so it waits until this is called. */
export let startKeeping;
const started = new Promise((resolve) => (startKeeping = resolve));

/** Downloads an asset once, however many ask. `kept` says whether it reached the store. */
export function fetchAndKeep(name, progress = () => {}) {
  if (!transfers.has(name)) {
    const fetched = (async () => {
      // The browser's own cache may hold a damaged copy, so the second try goes past it.
      const bytes = await transfer(name, "default", progress).catch(() =>
        transfer(name, "reload", progress),
      );
      const headers = { "Content-Type": name === "wasm" ? "application/wasm" : "text/javascript" };
      const keep = async () => (await store).put(urlOf(name), new Response(bytes, { headers }));
      const kept = started.then(keep).then(() => true, () => false);
      return { bytes, kept };
    })();
    transfers.set(name, fetched);
    fetched.then(({ kept }) => kept, () => {}).then(() => transfers.delete(name));
  }
  return transfers.get(name);
}

const fromNetwork = async (name, progress) => (await fetchAndKeep(name, progress)).bytes;

/** By way of a Blob, a stored response is copied once and not twice. */
export const bytesOf = async (stored) => (await stored?.blob())?.arrayBuffer();

/** An asset's bytes, from the store if they are there. */
export async function download(name, progress) {
  const stored = await fromStore(name).then(bytesOf).catch(() => {});
  return stored?.byteLength === release.assets[name].unpacked ? stored : fromNetwork(name, progress);
}

/** A first visit does not ask its empty store, whose answer would wait behind the first layout. */
export function downloadAtStart(name, progress) {
  const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload"; // as Retry is
  return (isReturning() || isReload ? download : fromNetwork)(name, progress);
}

/** Browsers keep what they compile only if it came from an address, here the service worker's. */
export const storedUrl = (name) => `${urlOf(name)}?stored`;

// Chromium keeps machine code only while it is optimising a module, and equal modules share their
// code. This option, which Pyodide makes no use of, sets a first visit's interpreter apart, so the
// snapshot's is optimised afresh and kept. That takes a fifth off the second visit.
export const compileOptions = isReturning() ? {} : { builtins: ["js-string"] };

export async function importBytes(bytes) {
  const url = URL.createObjectURL(new Blob([bytes], { type: "text/javascript" }));
  return import(url).finally(() => URL.revokeObjectURL(url));
}
