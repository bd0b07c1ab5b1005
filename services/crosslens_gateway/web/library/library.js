// The dialog that adds pictures and sources to a collection.

import { call, collectionName } from "../api.js";
import { byId, report } from "../dom.js";
import { current } from "../query/state.js";
import { showJobs } from "./jobs.js";
import { upload } from "./uploads.js";

const POLL_MS = 1000;
const dialog = byId("library");
const target = () => byId("target").value.trim() || "default";
let timer, wasRunning, onAdded;

/** `added` is called, with a collection's name or none, when there may be new items to show. */
export function setUpLibrary(added) {
  onAdded = added;
  byId("manage").onclick = openLibrary;
  byId("upload").onclick = () => byId("uploaded").click();
  byId("uploaded").onchange = ({ target: input }) => {
    upload(target, [...input.files], added);
    input.value = "";
  };
  dialog.ondrop = (event) => event.dataTransfer.files.length && upload(target, [...event.dataTransfer.files], added);
  byId("ingest").onsubmit = (event) => {
    event.preventDefault();
    act(async () => {
      await call(`${collectionName(target())}/ingest`, { body: { sources: [byId("source").value.trim()] } });
      added(target());
    });
  };
  poll();
}

export function openLibrary() {
  byId("target").value = current().collection || "default";
  dialog.showModal();
  poll();
}

async function act(change) {
  report(
    byId("library-error"),
    await change().then(
      () => null,
      (error) => error,
    ),
  );
  wasRunning = true;
  await poll();
}

async function poll() {
  const running = await showJobs(act).catch(() => false);
  byId("manage").classList.toggle("busy", running);
  if (wasRunning && !running) onAdded();
  wasRunning = running;
  clearTimeout(timer);
  if (running || dialog.open) timer = setTimeout(poll, POLL_MS);
}
