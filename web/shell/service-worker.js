// Answers for the page when the network does not. The page keeps the store filled.

const PATIENCE_MS = 3000;
const home = self.registration.scope;
const fromStore = (url) => caches.match(url, { cacheName: `anatomy-site ${home}` });
// Fails as a script and as WebAssembly, without an error in the console. The page then downloads it.
const missing = () => new Response("throw 404", { headers: { "Content-Type": "text/javascript" } });

async function page(request) {
  const stored = fromStore(home).catch(() => {});
  const fresh = fetch(request, { cache: "no-cache" });
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fresh, late]).catch(() => {});
  return response?.ok || response?.type === "opaqueredirect" ? response : ((await stored) ?? fresh);
}

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("fetch", (event) => {
  const [address] = event.request.url.split(/[?#]/);
  if (event.request.mode === "navigate" && [home, `${home}index.html`].includes(address)) {
    event.respondWith(page(event.request));
  } else if (address.startsWith(`${home}assets/`) && event.request.url.endsWith("?stored")) {
    event.respondWith(fromStore(address).then((hit) => hit ?? missing()));
  }
});
