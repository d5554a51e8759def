// The review queue: one key labels a frame and moves on.

import { startLabelling } from "./labelling.js";
import { byId, isTyping } from "./page.js";
import { draw, fetchBitmap } from "./tone.js";

const tiles = [...byId("grid").children];
let current;

async function show(wanted) {
  const tile = (current = tiles[Math.max(0, Math.min(wanted, tiles.length - 1))]);
  for (const other of tiles) other.ariaPressed = other === tile;
  byId("in-night").href = tile.dataset.nightUrl;
  // Its thumbnail at once, so that a key never labels another frame than the one in view.
  const small = tile.querySelector("img");
  for (const load of [() => small.decode().then(() => createImageBitmap(small)), () => fetchBitmap(tile.dataset.pictureUrl)]) {
    const bitmap = await load().catch(() => null);
    if (tile !== current) return;
    if (bitmap) draw(bitmap, tile.dataset.disc.split(",").map(Number), tile.dataset.frame);
  }
}

function mark(tile, label) {
  const caption = tile.querySelector("span");
  caption.dataset.key = label;
  Object.assign(caption, { textContent: label || "\u00a0", className: label && "key" });
}

const labelOf = (tile) => tile.querySelector("span").dataset.key ?? "";

tiles.forEach((tile, place) => tile.addEventListener("click", () => show(place)));
document.addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (by && !isTyping(event) && !event.target.matches("input")) show(tiles.indexOf(current) + by);
});
startLabelling({
  take(label) {
    const [tile, before] = [current, labelOf(current)];
    mark(tile, label);
    show(tiles.indexOf(tile) + 1);
    const revert = () => {
      mark(tile, before);
      show(tiles.indexOf(tile));
    };
    return { ids: [Number(tile.dataset.frame)], revert };
  },
  settled: () => tiles.every(labelOf) && byId("more").focus(),
});
show(0);
