// Adds the key to the requests on which a page cannot set a header: those for pages and pictures.
// Unlike a cookie, a service worker belongs to one port.

/** @typedef {Event & { request: Request, respondWith(response: Promise<Response>): void }} FetchEvent */

const worker = /** @type {{ skipWaiting(): void, clients: { claim(): void } }} */ (/** @type {unknown} */ (self));
const key = location.search.slice(1);

addEventListener('install', () => worker.skipWaiting());
addEventListener('activate', () => worker.clients.claim());
addEventListener('fetch', (event) => {
  const { request } = /** @type {FetchEvent} */ (event);
  const { origin, pathname } = new URL(request.url);
  const needsKey = request.mode === 'navigate' || (request.destination === 'image' && pathname.startsWith('/api/'));
  if (!needsKey || request.method !== 'GET' || origin !== location.origin) return;
  const headers = new Headers(request.headers);
  headers.set('authorization', `Bearer ${key}`);
  /** @type {FetchEvent} */ (event).respondWith(fetch(new Request(request, { headers, mode: 'same-origin' })));
});
