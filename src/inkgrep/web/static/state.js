// The URL is the whole state, so that links can be shared and Back works.

export const state = () => Object.fromEntries(new URLSearchParams(location.search));

export const parameters = (values) =>
  new URLSearchParams(Object.entries(values).filter(([, value]) => value !== undefined && value !== ""));

export const link = (changes, from = state()) => `?${parameters({ ...from, ...changes })}`;

// What a list of results depends on, without what belongs to the page viewer.
export const searchState = ({ q, min, order, folder } = state()) => ({ q, min, order, folder });

export function go(address, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  refresh();
}

export const change = (changes, options) => go(link(changes), options);
export const refresh = () => dispatchEvent(new Event("statechange"));
