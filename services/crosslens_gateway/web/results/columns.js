// For each of a text's first hits, what looks like it once reweighted by the text's terms, beside the plain visual search.

import { call, collectionName, search } from "../api.js";
import { button, element } from "../dom.js";
import { change } from "../query/state.js";
import { openDetail } from "./detail.js";
import { tile } from "./tile.js";

const SEEDS = 4;
const HITS = 8;
// The text is there for its terms, and should not pull the ranking itself.
const TRACE = 0.001;

export async function showColumns(container, collection, request, signal) {
  const path = `${collectionName(collection)}/relatedTerms?${new URLSearchParams({ text: request.text })}`;
  const [{ hits }, { terms = [] }] = await Promise.all([
    search(collection, { ...request, page_size: 20, explain: true }, signal),
    call(path, { signal }).catch(() => ({})),
  ]);
  const seeds = hits.filter((hit) => hit.part.picture).slice(0, SEEDS);
  const columns = await Promise.all(seeds.map((seed) => column(collection, request, seed, signal)));
  signal.throwIfAborted();
  const related = terms.map(({ term }) => button(term, () => change({ text: term, clauses: [] })));
  container.replaceChildren(
    element(
      "p",
      { className: "related" },
      related.length ? "Terms that look alike:" : "No term of this collection looks like these words.",
      related,
    ),
    element("div", { className: "columns" }, columns),
  );
}

async function column(collection, { text, filter }, seed, signal) {
  const plain = { item: seed.id, signals: ["semantic"], filter, page_size: HITS, explain: true };
  const ways = {
    "With your words": { ...plain, clauses: [{ text, weight: TRACE }], reweight: true },
    "By looks alone": plain,
  };
  const lists = Object.entries(ways).map(async ([name, body]) => {
    const { hits } = await search(collection, body, signal).catch((error) => {
      if (body.reweight && error.status === 403) return {}; // A key that sees only some fields may not reweight.
      throw error;
    });
    if (!hits) return "";
    return element(
      "div",
      {},
      element("h2", {}, name),
      hits.map((hit, place) => tile(hit, () => openDetail(hits, place))),
    );
  });
  return element(
    "div",
    { className: "column" },
    tile(seed, () => openDetail([seed], 0)),
    await Promise.all(lists),
  );
}
