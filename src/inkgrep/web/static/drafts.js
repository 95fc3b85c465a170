// Typed text that the server has not stored yet. The browser keeps it through a failure, a reload and a restart.

const PREFIX = "inkgrep draft ";

// `name` says what is being typed. A draft is its `text`, with whatever else is needed to find its place again.
export const drafts = {
  get: (name) => JSON.parse(localStorage.getItem(PREFIX + name)),
  set: (name, draft) => localStorage.setItem(PREFIX + name, JSON.stringify(draft)),
  delete: (name) => localStorage.removeItem(PREFIX + name),
  entries: () =>
    Object.entries(localStorage)
      .filter(([key]) => key.startsWith(PREFIX))
      .map(([key, draft]) => [key.slice(PREFIX.length), JSON.parse(draft)]),
};
