// Shows stored pictures. An <img> cannot send a key, so with one the picture is fetched once it nears the screen.

import { key, send } from "./api.js";
import { element } from "./dom.js";

const paths = new WeakMap();

const nearing = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      nearing.unobserve(target);
      fetchInto(target).catch(() => target.dispatchEvent(new Event("error")));
    }
  },
  { rootMargin: "800px" },
);

/** `size` is "thumbnail" or "preview". */
export function picture(name, size = "thumbnail") {
  const image = element("img", { alt: "", loading: "lazy", decoding: "async", draggable: false });
  const path = `${name}?${size}=true`;
  if (key()) {
    paths.set(image, path);
    nearing.observe(image);
  } else {
    image.src = `v1/${path}`;
  }
  return image;
}

async function fetchInto(image) {
  image.src = URL.createObjectURL(await (await send(paths.get(image))).blob());
  image.addEventListener("load", () => URL.revokeObjectURL(image.src), { once: true });
}
