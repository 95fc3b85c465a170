// The server's JSON API and its pictures.

import { parameters } from "./state.js";

async function request(address, options) {
  const response = await fetch(address, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("inkgrep is not answering. Is it still running?");
  });
  if (response.status === 204) return null;
  const body = await response.json().catch(() => ({}));
  if (response.ok) return body;
  const detail = typeof body.detail === "string" ? body.detail : `the server refused this (${response.status})`;
  throw new Error(detail[0].toUpperCase() + detail.slice(1));
}

export const address = (path, values = {}) => `api/${path}?${parameters(values)}`;
export const get = (path, values, signal) => request(address(path, values), { signal });
export const upload = (file) => request("api/uploads", { method: "POST", body: file });
export const undoNote = (id) => request(`api/notes/${id}`, { method: "DELETE" });

export function addNote(kind, { page_key, box, match_box, continued, query }, text = "") {
  const body = JSON.stringify({ kind, page_key, box, match_box, continued, query, text });
  return request("api/notes", { method: "POST", headers: { "Content-Type": "application/json" }, body });
}

export const picture = (key, region, size, turns = 0) =>
  `iiif/image/${key}/${region}/${size}/${((4 - turns) % 4) * 90}/default.jpg`;

// What the server last said of the collection. `revision` rises whenever a search could answer differently.
export const collection = { revision: 0 };
