// What an empty collection says.

import { button, element } from "../dom.js";
import { openLibrary } from "./library.js";

export function welcome(collection) {
  const option = collection === "default" ? "" : ` -c ${collection}`;
  return element(
    "div",
    { className: "notice" },
    element("h2", {}, "Nothing here yet"),
    element("p", {}, "Add some pictures, and then search them by words or by example."),
    button("Add pictures", openLibrary, { className: "primary" }),
    element("p", {}, "For a whole folder or a shop's catalogue, run this where the server is:"),
    element("code", {}, `crosslens ingest ~/Pictures${option}`),
  );
}
