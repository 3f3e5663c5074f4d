// Starts the wasm half without losing what was typed meanwhile, and keeps the page told of changes.

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control */
/** @typedef {{ connected: boolean } | { update: string } | { newcomer: true }} News */

/** The page's first script defines it. */
const { withKey } = /** @type {{ withKey(address: string): string }} */ (/** @type {unknown} */ (globalThis));

/**
 * Hydration sets each control to what the server drew, so what the user changed is put back afterwards.
 * @param {() => Promise<() => void>} load
 */
async function hydrateKeepingInput(load) {
  /** @type {Set<Control>} */
  const touched = new Set();
  const early = new AbortController();
  const options = { capture: true, signal: early.signal };
  document.addEventListener('input', ({ target }) => touched.add(/** @type {Control} */ (target)), options);
  document.addEventListener('submit', (event) => event.preventDefault(), options);
  const hydrate = await load();
  early.abort();

  // This script itself may have come after the first keystrokes.
  for (const control of document.querySelectorAll('input, textarea')) {
    const { value, defaultValue, checked, defaultChecked } = /** @type {HTMLInputElement} */ (control);
    const isToggle = control.matches('[type=checkbox], [type=radio]');
    if (isToggle ? checked !== defaultChecked : value !== defaultValue) touched.add(/** @type {Control} */ (control));
  }
  for (const select of document.querySelectorAll('select')) {
    const drawn = [...select.options].findIndex((option) => option.defaultSelected);
    if (select.length > 0 && select.selectedIndex !== Math.max(drawn, 0)) touched.add(select);
  }
  const typed = [...touched].map((control) => {
    const { value, checked, selectionStart, selectionEnd } = /** @type {HTMLInputElement} */ (control);
    return { control, value, checked, selectionStart, selectionEnd };
  });
  hydrate();
  for (const { control, value, checked, selectionStart, selectionEnd } of typed) {
    if (control.matches('[type=radio]') && !checked) continue;
    Object.assign(control, control.matches('[type=checkbox], [type=radio]') ? { checked } : { value });
    if (typeof selectionStart === 'number') Object.assign(control, { selectionStart, selectionEnd });
    for (const type of ['input', 'change']) control.dispatchEvent(new Event(type, { bubbles: true }));
  }
  await new Promise((resolve) => setTimeout(resolve));
  document.documentElement.setAttribute('data-hydrated', '');
}

/** A browser allows six connections to a host, so one tab holds the stream and passes it on to the rest. */
function followUpdates() {
  const tabs = new BroadcastChannel('goalpost');
  /** @param {News} news */
  const hear = (news) => {
    if ('update' in news) dispatchEvent(new CustomEvent('goalpost-update', { detail: news.update }));
    if ('connected' in news) dispatchEvent(new CustomEvent('goalpost-connection', { detail: news.connected }));
  };
  /** @param {News} news */
  const tell = (news) => {
    hear(news);
    tabs.postMessage(news);
  };
  tabs.addEventListener('message', ({ data }) => hear(data));
  tabs.postMessage({ newcomer: true });

  navigator.locks.request('goalpost-updates', () => {
    let lastId = '';
    let connected = false;
    const connect = () => {
      const stream = new EventSource(withKey(`/api/events?output=true${lastId && `&after=${lastId}`}`));
      stream.onopen = () => {
        connected = true;
        tell({ connected });
      };
      stream.onmessage = ({ data, lastEventId }) => {
        lastId = lastEventId;
        tell({ update: data });
      };
      stream.onerror = () => {
        stream.close();
        connected = false;
        tell({ connected });
        setTimeout(connect, 2000);
      };
    };
    connect();
    tabs.addEventListener('message', ({ data }) => 'newcomer' in data && tabs.postMessage({ connected }));
    // Held until this tab closes. Then another takes over.
    return new Promise(() => {});
  });
}

/** @returns {Promise<Map<string, string>>} */
async function fetchTranslations() {
  const language = document.documentElement.lang;
  if (language === 'en-US') return new Map();
  const response = await fetch(new URL(`${language}.json`, import.meta.url));
  return new Map(Object.entries(await response.json()));
}

/** A download goes past the worker, and a visit does not. A saved file may remember its address, so that has no key if it can be helped. */
function signDownloads() {
  document.addEventListener('click', (event) => {
    const link = /** @type {Element} */ (event.target).closest('a[download][href^="/api/"]');
    if (!(link instanceof HTMLAnchorElement)) return;
    event.preventDefault();
    location.assign(navigator.serviceWorker?.controller ? link.href : withKey(link.href));
  });
}

signDownloads();
await hydrateKeepingInput(async () => {
  const translations = await fetchTranslations();
  Object.assign(globalThis, { translationOf: translations.get.bind(translations) });
  const wasm = await import(new URL('goalpost.js', import.meta.url).href);
  await wasm.default({ module_or_path: new URL('goalpost_bg.wasm', import.meta.url) });
  return wasm.hydrate;
});
followUpdates();

export {};
