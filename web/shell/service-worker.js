// Answers for the page when the network does not. The page reads its assets from the store itself.

const PATIENCE_MS = 3000;
const home = self.registration.scope;

async function page(request) {
  const stored = caches.match(home, { cacheName: `anatomy-site ${home}` }).catch(() => {});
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
  }
});
