// The night page's frame viewer.

import { byId, isTyping, pause, readJson } from "./page.js";
import { preview } from "./reels.js";
import { draw, fetchBitmap } from "./tone.js";

const REST_MS = 150; // how long a frame stays in view before its full-size picture is fetched
const LOOK_AHEAD = 200;

const viewer = document.querySelector(".viewer");
const position = byId("position");

export let frames = readJson("frames");
export let index = 0;
let playing = null;
let turn = 0;

const frameAt = (timeS) => Math.max(0, frames.timesS.findLastIndex((t) => t <= timeS));
const urlOf = (pattern) => pattern.replace("/0/", `/${frames.ids[index]}/`);
const spanS = () => frames.endS - frames.timesS[0];

export const percentAt = (at) => (100 * ((frames.timesS[at] ?? frames.endS) - frames.timesS[0])) / spanS();
export const clockAt = (at) => new Date(frames.timesS[at] * 1000).toISOString().slice(0, 19).replace("T", " ");

export function frameUnder(event) {
  const box = byId("timeline").getBoundingClientRect();
  return frameAt(frames.timesS[0] + (spanS() * (event.clientX - box.left)) / box.width);
}

function whyNotCounted() {
  if (frames.clockInDoubt) return "(clock in doubt)";
  if (frames.samples.includes(index)) return "(a sample)";
  return frames.tooShort.includes(index) ? "(too short to count)" : "";
}

function describe() {
  const state = frames.reviewed.includes(index) ? "reviewed" : `confidence ${frames.confidences[index].toFixed(2)}`;
  position.max = frames.ids.length - 1;
  position.value = index;
  byId("frame-time").textContent = `${clockAt(index)} UT`;
  byId("frame-confidence").textContent = frames.unsure.includes(index) ? `${state}, marked unsure` : state;
  byId("frame-label").dataset.key = byId("frame-label").textContent = frames.labels[index];
  byId("frame-sky").dataset.key = byId("frame-sky").textContent = frames.skies[index];
  byId("frame-not-counted").textContent = whyNotCounted();
  byId("cursor").style.left = `${percentAt(index)}%`;
  byId("why").href = urlOf(viewer.dataset.pageUrl);
  document.dispatchEvent(new Event("frame-shown"));
}

async function sharpen(own) {
  await pause(REST_MS);
  if (own !== turn || playing) return;
  history.replaceState(null, "", `#${frames.ids[index]}`);
  const bitmap = await fetchBitmap(urlOf(viewer.dataset.pictureUrl)).catch(() => null);
  if (bitmap && own === turn) draw(bitmap, frames.disc, frames.ids[index]);
}

export async function show(wanted) {
  const own = ++turn;
  index = Math.max(0, Math.min(wanted, frames.ids.length - 1));
  describe();
  const small = await preview(frames, index);
  const bitmap = small && own === turn && (await createImageBitmap(small));
  if (bitmap && own === turn) draw(bitmap, frames.disc, frames.ids[index]);
  sharpen(own);
}

// A short night plays slowly, and a long one takes two minutes, skipping frames to keep up.
async function play() {
  const own = (playing = {});
  const rate = Math.max(Math.min(30, Math.max(4, frames.ids.length / 15)), frames.ids.length / 120);
  const stride = Math.ceil(rate / 50);
  byId("play").textContent = "Pause";
  if (index === frames.ids.length - 1) await show(0);
  while (playing === own && index < frames.ids.length - 1) {
    preview(frames, index + LOOK_AHEAD);
    await Promise.all([show(index + stride), pause((1000 * stride) / rate)]);
  }
  if (playing === own) stop();
}

export function stop() {
  if (!playing) return;
  playing = null;
  byId("play").textContent = "Play";
  sharpen(turn);
}

function goTo(wanted) {
  stop();
  show(wanted);
}

const toggle = () => (playing ? stop() : play());
const linked = () => frames.ids.indexOf(Number(location.hash.slice(1)));

position.addEventListener("input", () => goTo(position.valueAsNumber));
byId("play").addEventListener("click", toggle);
byId("previous").addEventListener("click", () => goTo(index - 1));
byId("next").addEventListener("click", () => goTo(index + 1));
byId("timeline").addEventListener("pointerdown", (event) => goTo(frameUnder(event)));
byId("timeline").addEventListener("pointermove", (event) => event.buttons && show(frameUnder(event)));
addEventListener("hashchange", () => linked() < 0 || goTo(linked()));
document.addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const plays = event.key === " " && !event.target.matches("button, summary, a, [type=radio]");
  if (isTyping(event) || !(plays || by) || (by && event.target.matches("#tone [type=range]"))) return;
  event.preventDefault();
  if (by) goTo(index + by);
  else toggle();
});
document.addEventListener("refreshed", () => {
  const timeS = frames.timesS[index];
  frames = readJson("frames");
  index = frameAt(timeS);
  describe();
});

show(linked() < 0 ? frameAt(frames.coverS) : linked());
