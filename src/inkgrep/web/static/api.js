// The server's JSON API and its pictures.

import { h } from "./dom.js";
import { parameters } from "./state.js";

// The owner's token. Unlike a cookie, local storage is not shared with the machine's other ports.
const TOKEN = "token";

// A successful response. Any other outcome throws an error whose message is for the reader.
export async function respond(address, { headers, ...options } = {}) {
  const token = localStorage.getItem(TOKEN);
  const credentials = token && { Authorization: `token ${token}` };
  const response = await fetch(address, { ...options, headers: { ...credentials, ...headers } }).catch((error) => {
    throw error.name === "AbortError"
      ? error
      : Object.assign(new Error("inkgrep is not answering. Is it still running?"), { isOffline: true });
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  const detail = typeof body.detail === "string" ? body.detail : `the server refused this (${response.status})`;
  throw Object.assign(new Error(detail[0].toUpperCase() + detail.slice(1)), { status: response.status });
}

async function request(address, options) {
  const response = await respond(address, options);
  return response.status === 204 ? null : response.json();
}

export const address = (path, values = {}) => `api/${path}?${parameters(values)}`;
export const get = (path, values, signal) => request(address(path, values), { signal });
export const upload = (file) => request("api/uploads", { method: "POST", body: file });

const withBody = (method, values, signal) => ({
  method,
  signal,
  headers: { "Content-Type": "application/json" },
  body: JSON.stringify(values),
});
export const send = (method, path, values) => request(`api/${path}`, withBody(method, values));
export const post = (path, values, signal) => request(`api/${path}`, withBody("POST", values, signal));

export const signIn = async (token) => localStorage.setItem(TOKEN, (await post("sign-in", { token })).token);

// Downloads the answer to a POST, under the name that the server gives it.
export async function saveAs(path, values) {
  const response = await respond(`api/${path}`, withBody("POST", values));
  const [, name] = response.headers.get("Content-Disposition").match(/(?:"|'')([^"]+)"?$/);
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: decodeURIComponent(name) }).click();
  URL.revokeObjectURL(href);
}

// The IIIF address of a region of a page, or of a hit's page.
export const imageUrl = ({ key, page_key, page_version }, region, size, turns = 0) =>
  `iiif/image/${page_key ?? key}/${region}/${size}/${((4 - turns) % 4) * 90}/default.jpg?version=${page_version}`;

// The server's last status. `revision` rises whenever a search could answer differently.
export const server = { revision: 0 };

// Under one token the server keeps the hits in one order, so that a verdict makes no step skip or repeat a hit.
let ranking = {};
export const forgetRanking = () => (ranking = {});

// The API's parameters for the search that the address describes.
export function searchValues({ q, min, order, folder, where }) {
  const search = JSON.stringify([q, folder, where, server.revision]);
  if (ranking.search !== search) ranking = { search, token: Math.random().toString(36).slice(2) };
  return { q, min_score: min ?? server.min_score, order, folder, where, ranking: ranking.token, partial: 1 };
}
