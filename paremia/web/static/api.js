// Requests to the server.

import { query } from "./address.js";
import { t } from "./i18n.js";

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

// Unlike a cookie, this storage is not shared with servers on other ports of the same machine.
export const keepToken = (token) => localStorage.setItem("paremia.token", token.replace(/[^\w.~-]/g, ""));

async function send(path, options = {}) {
  const token = localStorage.getItem("paremia.token");
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch(() => {
    throw new Refusal(t("error.unreachable"), 0);
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Refusal(detail ?? t("error.unexpected"), response.status);
}

export const get = async (path, values = {}) => (await send(`${path}?${query(values)}`)).json();

export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await send(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

export async function upload(file, mostBytes) {
  if (file.size > mostBytes) throw new Refusal(t("error.tooLarge", { n: mostBytes >> 20 }), 413);
  const body = new FormData();
  body.append("file", file);
  return (await send("uploads", { method: "POST", body })).json();
}

/** A plain link could neither carry the token nor show a refusal. */
export async function download(path, values = {}) {
  const response = await send(`exports/${path}?${query(values)}`);
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(await response.blob());
  anchor.download = path.split("/").pop();
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
}

/** Follow a job to its end. A failure is thrown. */
export async function follow(kind, job, onProgress) {
  for (let pause = 60; job.state === "running"; pause = Math.min(500, pause * 1.5)) {
    onProgress(job);
    await new Promise((resolve) => setTimeout(resolve, pause));
    job = await get(`${kind}/${job.id}`);
  }
  if (job.state === "failed") throw new Refusal(job.error, 400);
  return job;
}
