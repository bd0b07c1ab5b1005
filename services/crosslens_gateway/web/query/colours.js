// Searching by colours, and giving a collection the signal that this needs.

import { call, collectionName } from "../api.js";
import { button, byId, report } from "../dom.js";
import { follow } from "../library/following.js";
import { change, current } from "./state.js";

export function setUpColours() {
  byId("colour").onchange = ({ target: { value } }) =>
    change({ clauses: [...current().clauses, { kind: "colour", value }] });
}

/** Replaces the server's advice, which names a command, with a button. */
export function offerColours(error) {
  if (!error.message.endsWith("signals add dominant-colour")) return;
  const alert = byId("error");
  const add = () => addSignal(alert, current().collection).catch((failure) => report(alert, failure));
  const offer = byId("manage").hidden ? "" : button("Index them", add);
  alert.replaceChildren("This collection’s colours have not been indexed.", offer);
}

async function addSignal(alert, collection) {
  const job = await call(`${collectionName(collection)}/signals/dominant-colour`, { method: "PUT", body: {} });
  await follow(
    job,
    ({ progress }) => (alert.textContent = `Indexing colours: ${progress.finished.toLocaleString()} items so far.`),
  );
  change({}, { replace: true });
}
