// Each clause as a chip, which counts for or against and can be removed.

import { itemName, ownName } from "../api.js";
import { openCropping } from "../boxes/cropping.js";
import { WHOLE, cropped } from "../boxes/drawing.js";
import { button, byId, element } from "../dom.js";
import { picture } from "../pictures.js";
import { isPlayable } from "../recordings/player.js";
import { bytesOf, nameOf } from "./given-files.js";
import { NO_MARKS, change } from "./state.js";

/** How the items that were searched by looked as hits, by id. */
const shown = new Map();

/** With a box, by that part of the hit's picture. A video is searched by its frame, and not as a whole. */
export function likeThis(hit, title, part = isPlayable(hit) && hit.part.picture ? WHOLE : undefined) {
  const box = part && { ...part, picture: Number(ownName(hit.part.picture)) };
  shown.set(hit.id, { title, picture: hit.part.picture });
  change({ ...NO_MARKS, text: "", clauses: [{ kind: "item", value: hit.id, box }], sort: "", compare: false });
  byId("chips").querySelector("button").focus();
}

export function showChips({ clauses, collection, right, wrong }) {
  const focused = [...byId("chips").querySelectorAll("button")].indexOf(document.activeElement);
  byId("chips").replaceChildren(...clauses.map((clause) => chip(clause, clauses, collection)));
  if (right.length + wrong.length) byId("chips").append(marksChip(right, wrong));
  if (focused >= 0) (byId("chips").querySelectorAll("button")[focused] ?? byId("text")).focus();
}

function chip(clause, clauses, collection) {
  const whole = {
    text: clause.value,
    colour: `the colour ${clause.value}`,
    image: "your picture",
    clip: nameOf(clause.value) ?? "your clip",
    item: shown.get(clause.value)?.title || `item ${clause.value}`,
  }[clause.kind];
  const name = clause.box?.width * clause.box?.height < 1 ? `a part of ${whole}` : whole;
  const flipped = clauses.map((each) => (each === clause ? { ...each, against: !each.against } : each));
  const flip = button(clause.against ? "not" : "+", () => change({ clauses: flipped }), {
    title: clause.against ? "Counts against. Click to count it for." : "Counts for. Click to count it against.",
    "aria-label": `not ${name}`,
    "aria-pressed": Boolean(clause.against),
  });
  const remove = button("×", () => change({ clauses: clauses.filter((each) => each !== clause) }), {
    "aria-label": `Remove ${name}`,
  });
  const plain = element("span", {}, name);
  const image = imageOf(clause, collection);
  let face = image ? (clause.box ? cropped(image, clause.box) : image) : (swatchOf(clause) ?? plain);
  if (image && clause.kind === "image") {
    const setBox = (box) => change({ clauses: clauses.map((each) => (each === clause ? { ...each, box } : each)) });
    face = button(face, () => openCropping(imageOf(clause), clause.box, setBox), {
      className: "opener",
      title: "Choose a part of it",
      "aria-label": "Choose a part of your picture",
    });
  }
  if (image) image.onerror = () => face.replaceWith(plain);
  return element("li", { className: clause.against ? "against" : "", title: name }, flip, face, remove);
}

function marksChip(right, wrong) {
  const counts = [right.length && `${right.length} right`, wrong.length && `${wrong.length} wrong`].filter(Boolean);
  const clear = button("×", () => change(NO_MARKS), { "aria-label": "Clear the marks" });
  return element("li", { className: "marked" }, element("span", {}, counts.join(", ")), clear);
}

function swatchOf({ kind, value }) {
  if (kind !== "colour") return null;
  const swatch = element("span", { className: "swatch" });
  swatch.style.backgroundColor = value;
  return swatch;
}

function imageOf({ kind, value, box }, collection) {
  if (kind === "image" && bytesOf(value))
    return element("img", { alt: "", draggable: false, src: `data:image/jpeg;base64,${bytesOf(value)}` });
  if (kind !== "item") return null;
  const numbered = `${itemName(collection, value)}/pictures/${box?.picture ?? 0}`;
  const name = box ? numbered : (shown.get(value)?.picture ?? numbered);
  return name ? picture(name) : null;
}
