// Fills the store with the whole release, so that the next visit needs no network.

import { fetchAndKeep, home, release, store, urlOf } from "./downloads.js";

// Classmates on the same wifi are still loading what they need to start.
const PAUSE_MS = 3000;

/** Resolves to true once the release is whole in the store. */
export async function keepOffline() {
  const cache = await store;
  if (!cache || !navigator.serviceWorker) return;
  await navigator.serviceWorker.register("service-worker.js");
  await navigator.serviceWorker.ready;
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));

  const names = Object.keys(release.assets);
  const stored = new Set((await cache.keys()).map((request) => request.url));
  for (const name of names.filter((name) => !stored.has(urlOf(name)))) {
    if (!(await cache.match(urlOf(name))) && !(await (await fetchAndKeep(name)).kept)) return;
  }

  // The page goes in last and old files go after that, so the stored release is always whole.
  const isThisRelease = async (page) => (await page?.clone().text())?.includes(release.id);
  if (!(await isThisRelease(await cache.match(home)))) {
    const page = await fetch(home, { cache: "no-cache" });
    if (!page.ok || !(await isThisRelease(page))) return;
    await cache.put(home, page);
    const current = new Set([home, ...names.map(urlOf)]);
    await Promise.all([...stored].map((url) => current.has(url) || cache.delete(url)));
  }
  document.documentElement.dataset.offline = "ready";
  return true;
}
