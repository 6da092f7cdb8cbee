// The loading shell: shows the first view, starts Python, and says so when that fails.

import {
  STALL_MS, compileOptions, download, downloadAtStart, importBytes, isReturning, release,
  startKeeping, storedUrl,
} from "./downloads.js";
import { keepOffline } from "./offline.js";
import {
  dropSnapshot, fromSnapshot, hasSnapshot, keepSnapshot, readSnapshot,
} from "./quick-start.js";
import { startWorker } from "./sandbox.js";

const root = document.documentElement;
const fallback = root.lang;
const element = (id) => document.getElementById(id);
const say = (key) => (release.text[root.lang] ?? release.text[fallback])[key];

const address = new URLSearchParams(location.hash.slice(1));
const wantsEmbed = () => new URLSearchParams(location.hash.slice(1)).get("embed") === "1";
const isEmbedded = root.toggleAttribute("data-embed", wantsEmbed());
addEventListener("hashchange", () => wantsEmbed() === isEmbedded || location.reload());

// Every site of a GitHub account shares one origin, and so one storage.
const storagePrefix = `anatomy:${location.pathname.replace(/index\.html$/, "")}:`;

/** Null where there is none, or storage is denied. */
function readStored(key) {
  try {
    return localStorage.getItem(storagePrefix + key);
  } catch {
    return null;
  }
}

function chooseLanguage() {
  const wishes = [address.get("lang"), navigator.language, navigator.language.split("-")[0], fallback];
  root.lang = wishes.find((lang) => Object.hasOwn(release.text, lang));
  element("loading-message").textContent = say("loading");
}

/** This script comes early in the document, and the rest is a download that can fail too. */
function showFirstView() {
  const stalled = setTimeout(() => fail(say("download")), 2 * STALL_MS);
  return new Promise((resolve) => {
    document.addEventListener("readystatechange", () => {
      clearTimeout(stalled);
      if (!element("end")) return fail(say("download"));
      const view = element(`first-view-${root.lang}`).content;
      const isRestoring = [...address.keys()].some((key) => key !== "lang");
      // With a snapshot, Python is a moment away, and pictures of another view only delay it.
      if (isRestoring && hasSnapshot) {
        view.querySelectorAll("#view, #world, #derivation, #attention").forEach((slot) => slot.replaceChildren());
      }
      // The view was built with a lesson on offer. web/panels/course/keys.py names this key.
      if (readStored("course.closed")) view.getElementById("lesson").replaceChildren();
      element("app").replaceChildren(view);
      document.querySelectorAll("body > template").forEach((template) => template.remove());
      root.toggleAttribute("data-restoring", isRestoring);
      resolve();
    }, { once: true });
  });
}

function fail(message) {
  if (root.dataset.state === "failed") return;
  root.dataset.state = "failed";
  startKeeping();
  element("loading-message").textContent = message;
  element("loading-message").setAttribute("role", "alert");
  element("retry").textContent = say("retry");
}

function failToStart() {
  dropSnapshot(); // in case that was the cause
  fail(say("failed"));
}

const noteClick = (event) => (shell.earlyClick = event.target);
const waiting = new AbortController();

function ready() {
  root.dataset.state = "ready";
  if (waiting.signal.aborted) return;
  waiting.abort();
  root.removeAttribute("data-restoring");
  setTimeout(startKeeping);
  if (isEmbedded) return; // a reader of someone's page should not download the whole site
  // Without a network or room to store it, the next visit tries again.
  keepOffline()
    .then(async (isKept) => {
      if (!isKept) return;
      shell.unpack(await download("library"));
      await keepSnapshot();
    })
    .catch(() => {});
}

async function start(shown) {
  if (!globalThis.WebAssembly || !globalThis.DecompressionStream) return fail(say("browser"));
  const received = {};
  const total = release.start.reduce((sum, name) => sum + release.assets[name].size, 0);
  const get = (name) =>
    downloadAtStart(name, (size) => {
      received[name] = size;
      element("loading-bar").value = Object.values(received).reduce((a, b) => a + b) / total;
    }).catch((error) => {
      // A frame without its own origin can fetch only from a server that allows any.
      fail(say(origin === "null" && top !== self ? "sandbox" : "download"));
      throw error;
    });

  if (!isReturning()) get("brotli"); // first in line, because the rest waits for it
  const stored = async (name) => (isReturning() ? storedUrl(name) : Promise.reject());
  const wasm = stored("wasm")
    .then((url) => WebAssembly.compileStreaming(fetch(url)))
    .catch(async () => WebAssembly.compile(await get("wasm"), compileOptions));
  const script = (name, after) =>
    Promise.all([stored(name), after])
      .then(([url]) => import(url))
      .catch(() => Promise.all([get(name), after]).then(([bytes]) => importBytes(bytes)));
  const parts = Promise.all([script("emscripten"), get("python")]);
  // On a first visit our own code comes last, and downloads while Python starts and imports numpy.
  const core = Promise.resolve(isReturning() || Promise.all([wasm, parts])).then(() => get("core"));
  Promise.all([wasm, parts, core]).then(() => {
    element("loading-bar").value = 1;
    if (root.dataset.state === "loading") element("loading-message").textContent = say("starting");
  });
  // PyScript finds this through the document's import map, then runs <script type="py">.
  shell.loadPyodide = async (options) => {
    const [loaded, [emscripten, python]] = await Promise.all([pyscript, parts]);
    const { boot, restore, unpack, markup } = loaded;
    const interpreter = { wasm, emscripten, bundles: [python] };
    const restored = await fromSnapshot((bytes) => restore(interpreter, bytes, options));
    const pyodide = restored ?? (await boot(interpreter, options));
    pyodide.runPython("import numpy, sys; sys.path_importer_cache.clear()");
    unpack(pyodide.FS, await core);
    Object.assign(shell, markup, { unpack: (bytes) => unpack(pyodide.FS, bytes) });
    return pyodide;
  };
  const pyscript = script("pyscript", shown);
}

/** What Python calls, from web/browser/. */
const shell = (globalThis.shell = {
  bundles: release.bundles,
  isFramed: top !== self,
  storagePrefix, readStored,
  download, importBytes, readSnapshot, startWorker, ready, fail, failToStart,
});

chooseLanguage();
document.fonts.forEach((font) => font.load());
element("retry").addEventListener("click", () => location.reload());
element("app").addEventListener("click", noteClick, { signal: waiting.signal, capture: true });
// Until Python takes over, Enter in a form would reload the page and lose the download.
addEventListener("submit", (event) => event.preventDefault(), { signal: waiting.signal });
addEventListener("unhandledrejection", failToStart, { signal: waiting.signal });
addEventListener("error", ({ error }) => error && failToStart(), { signal: waiting.signal });
start(showFirstView());
