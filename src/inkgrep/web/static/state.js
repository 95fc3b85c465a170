// The URL is the whole state, so that links can be shared and Back works.

// `where` alone may be repeated, and is a list if it is there at all.
export function state() {
  const values = new URLSearchParams(location.search);
  return { ...Object.fromEntries(values), ...(values.has("where") && { where: values.getAll("where") }) };
}

export const parameters = (values) =>
  new URLSearchParams(
    Object.entries(values)
      .flatMap(([name, value]) => [value].flat().map((each) => [name, each]))
      .filter(([, value]) => value !== undefined && value !== ""),
  );

export const link = (changes, from = state()) => `?${parameters({ ...from, ...changes })}`;

// Which pages a view is about.
export const filterState = ({ folder, where } = state()) => ({ folder, where });

// What a list of results depends on, without what belongs to the page viewer.
export const searchState = ({ q, min, order, folder, where } = state()) => ({ q, min, order, folder, where });

export function go(address, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  refresh();
}

export const change = (changes, options) => go(link(changes), options);
export const refresh = () => dispatchEvent(new Event("statechange"));
