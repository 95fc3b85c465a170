// The server's JSON API and its pictures.

import { parameters } from "./state.js";

async function request(address, options) {
  const response = await fetch(address, options).catch((error) => {
    throw error.name === "AbortError" ? error : Object.assign(new Error("inkgrep is not answering. Is it still running?"), { isOffline: true });
  });
  if (response.status === 204) return null;
  const body = await response.json().catch(() => ({}));
  if (response.ok) return body;
  const detail = typeof body.detail === "string" ? body.detail : `the server refused this (${response.status})`;
  throw Object.assign(new Error(detail[0].toUpperCase() + detail.slice(1)), { status: response.status });
}

export const address = (path, values = {}) => `api/${path}?${parameters(values)}`;
export const get = (path, values, signal) => request(address(path, values), { signal });
export const upload = (file) => request("api/uploads", { method: "POST", body: file });
export const undoNote = (id) => request(`api/notes/${id}`, { method: "DELETE" });

export const send = (method, path, values) =>
  request(`api/${path}`, { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(values) });

export const addNote = (kind, { page_key, page_version, box, match_box, continued, query, score }, text = "") =>
  send("POST", "notes", { kind, page_key, page_version, box, match_box, continued, query, score, text });
export const editNote = (id, remark) => send("PATCH", `notes/${id}`, { remark });

// Of a page, or of a hit's page.
export const picture = ({ key, page_key, page_version }, region, size, turns = 0) =>
  `iiif/image/${page_key ?? key}/${region}/${size}/${((4 - turns) % 4) * 90}/default.jpg?version=${page_version}`;

// What the server last said of the collection. `revision` rises whenever a search could answer differently.
export const collection = { revision: 0 };

// Under one token the server keeps the hits in one order, so that a verdict makes no step skip or repeat a hit.
let ranking = {};
export const rankAgain = () => (ranking = {});

// The API's parameters for the search that the address describes.
export function searchValues({ q, min, order, folder }) {
  const search = JSON.stringify([q, folder, collection.revision]);
  if (ranking.search !== search) ranking = { search, token: Math.random().toString(36).slice(2) };
  return { q, min_score: min ?? collection.min_score, order, folder, ranking: ranking.token };
}
