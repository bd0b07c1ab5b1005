// Shows what the URL asks for. Each change calls off the requests of the one before.

import { search } from "./api.js";
import { byId, report } from "./dom.js";
import { welcome } from "./library/welcome.js";
import { showText } from "./query/box.js";
import { showChips } from "./query/chips.js";
import { offerColours } from "./query/colours.js";
import { showFacets, showSorts } from "./query/facets.js";
import { fieldsOf } from "./query/fields.js";
import { hasQuery, requestOf } from "./query/request.js";
import { NO_MARKS, current } from "./query/state.js";
import { showColumns } from "./results/columns.js";
import { showFeed } from "./results/feed.js";
import { showMarks } from "./results/marks.js";
import { counted } from "./results/wording.js";

const known = new Map();
let showing, drawn;

export const forgetFields = () => known.clear();

export async function show() {
  showing?.abort();
  const { signal } = (showing = new AbortController());
  const state = current();
  const fail = (error) => {
    if (signal.aborted) return;
    byId("status").textContent = "";
    report(byId("error"), error);
    offerColours(error);
  };
  showText(state.text);
  showChips(state);
  showMarks();
  report(byId("error"), null);
  byId("collection").value = state.collection;
  await showResults(state, signal, fail).catch((error) => {
    if (!signal.aborted && !byId("results").dataset.fresh) byId("results").replaceChildren();
    fail(error);
  });
}

async function showResults(state, signal, fail) {
  const results = byId("results");
  delete results.dataset.fresh;
  byId("status").textContent = "Searching…";
  const fields = known.get(state.collection) ?? (await fieldsOf(state.collection));
  signal.throwIfAborted();
  showSorts(fields, state);
  if (fields.empty) {
    byId("status").textContent = "";
    showFacets(fields, [], state);
    return results.replaceChildren(welcome(state.collection));
  }
  known.set(state.collection, fields);
  // The panel takes its room now, so that the grid does not shift when the facets come.
  if (fields.choices.length + fields.numbers.length + fields.dates.length) {
    byId("facets").hidden = byId("show-filters").hidden = false;
  }
  const request = requestOf(state);
  document.title = request.text ? `${request.text} · Crosslens` : "Crosslens";
  byId("compare").hidden = !request.text;
  byId("compare").setAttribute("aria-pressed", state.compare);
  byId("sort").hidden ||= Boolean(state.compare && request.text);
  const unmarked = JSON.stringify({ ...state, ...NO_MARKS });
  const summarise = (corrected) => {
    if (results.dataset.fresh) return;
    drawn = unmarked;
    results.dataset.fresh = "yes";
    showSummary(state, request, fields, corrected, signal).catch(fail);
  };
  if (state.compare && request.text)
    return showColumns(results, state.collection, request, signal).then(() => summarise());
  const order_by = state.sort || (fields.photos && !hasQuery(request) ? "date desc" : "");
  await showFeed(results, state.collection, { ...request, order_by }, signal, {
    onShown: (page) => summarise(page.corrected_text),
    stay: drawn === unmarked,
  });
}

/** Asked for after the first hits, which it would otherwise hold up. */
async function showSummary(state, request, fields, corrected, signal) {
  const body = { ...request, facets: [...fields.choices, ...fields.numbers], count: true, page_size: 1 };
  const { facets, total, total_is_least: more, omissions } = await search(state.collection, body, signal);
  const count = (more ? "Over " : "") + counted(total, hasQuery(request) ? "good match" : "item");
  const lacks = omissions.map(({ reason }) => `. Incomplete: ${reason}`).join("");
  byId("status").textContent = (corrected ? `${count} for “${corrected}”` : count) + lacks;
  showFacets(fields, facets, state);
}
