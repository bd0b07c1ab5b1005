// Turns the page's state into the body of a search.

import { bytesOf } from "./given-pictures.js";

export const quoted = (text) => `"${text.replace(/["\\]/g, "\\$&")}"`;

export function requestOf(state) {
  const clauses = state.clauses.map(clauseOf);
  // Only the main text is told of its typing mistakes, so the last chip stands in while the box is empty.
  const last = state.text.trim() ? -1 : clauses.findLastIndex((clause) => clause.text && clause.weight > 0);
  const text = last < 0 ? state.text.trim() : clauses.splice(last, 1)[0].text;
  if (!text && clauses.length && clauses.every((clause) => clause.weight < 0)) {
    throw new Error("Add something to look for. So far everything counts against.");
  }
  return { text, clauses, filter: filterOf(state) };
}

export const hasQuery = (request) => Boolean(request.text || request.clauses.length);

function clauseOf({ kind, value, against }) {
  const content = kind === "image" ? bytesOf(value) : value;
  if (!content) throw new Error("A link cannot carry a picture. Remove its chip, and drop the picture again.");
  return { [kind]: content, weight: against ? -1 : 1 };
}

function filterOf({ chosen, from, to }) {
  const sets = [...new Set(chosen.map(([field]) => field))].map((field) => {
    const values = chosen.filter(([each]) => each === field).map(([, value]) => quoted(value));
    return `${quoted(field)}:(${values.join(" OR ")})`;
  });
  const bounds = (pairs, sign) => pairs.map(([field, value]) => `${quoted(field)}:${sign}${quoted(value)}`);
  return [...sets, ...bounds(from, ">="), ...bounds(to, "<=")].join(" AND ");
}
