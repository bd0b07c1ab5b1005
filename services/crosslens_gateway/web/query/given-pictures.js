// The pictures that the user searches by. The URL holds only their keys, and this tab holds their bytes.

import { base64 } from "../api.js";

const LONGEST_SIDE = 896;
const kept = new Map();

export async function keep(file) {
  const key = `picture-${Math.random().toString(36).slice(2, 10)}`;
  kept.set(key, await base64(await reduced(file)));
  try {
    sessionStorage.setItem(key, kept.get(key));
  } catch {
    // It is too large to outlast a reload, and still works until then.
  }
  return key;
}

export const bytesOf = (key) => (key.startsWith("picture-") ? (kept.get(key) ?? sessionStorage.getItem(key)) : null);

/** It is sent again with every keystroke. What the browser cannot decode, the server may. */
async function reduced(file) {
  const bitmap = await createImageBitmap(file).catch(() => null);
  const scale = bitmap ? LONGEST_SIDE / Math.max(bitmap.width, bitmap.height) : 1;
  if (scale >= 1) return file;
  const canvas = new OffscreenCanvas(Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale));
  const context = canvas.getContext("2d");
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: file.type === "image/jpeg" ? file.type : "image/png", quality: 0.92 });
}
