// Keeps a snapshot of Python's memory in the store, and starts from it on the next visit.
// Without one the page only starts more slowly, so no failure here is reported.

import { bytesOf, cacheName, home, release, store, storedUrl } from "./downloads.js";

const key = `${home}snapshot/${release.id}`;
const { dataset } = document.documentElement;
const find = () => store.then((cache) => cache.match(key)).catch(() => {});

/** Whether this visit has found one so far. */
export let hasSnapshot = false;

/** Its bytes, or undefined. */
export const readSnapshot = () =>
  find()
    .then((found) => ((hasSnapshot = Boolean(found)), bytesOf(found)))
    .catch(() => {});

let reading = readSnapshot();

export const dropSnapshot = () => store.then((cache) => cache.delete(key)).catch(() => {});

/** Gives the interpreter that `restore` makes of the snapshot's bytes, or else undefined. */
export async function fromSnapshot(restore) {
  const bytes = await reading;
  reading = undefined;
  try {
    const pyodide = bytes && (await restore(bytes));
    if (pyodide) dataset.snapshot = "used";
    return pyodide;
  } catch {
    await dropSnapshot();
  }
}

/** Has one taken, unless there is one. The release must be whole in the store. */
export async function keepSnapshot() {
  if (!(await find())) {
    // What the visitor is waiting for comes first.
    while (dataset.state === "busy") await new Promise((resolve) => setTimeout(resolve, 500));
    const worker = new Worker(storedUrl("snapshot-worker"), { type: "module" });
    const names = ["wasm", "emscripten", "python", "core", "course"];
    worker.postMessage({ urls: names.map(storedUrl), cacheName, key });
    await new Promise((resolve) => (worker.onmessage = worker.onerror = resolve));
    // Chromium may still be optimising the interpreter, and keeps that code only while this lives.
    setTimeout(() => worker.terminate(), 10_000);
  }
  if (await find()) dataset.snapshot ??= "kept";
}
