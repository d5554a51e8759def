// The label keys. Changes go to the server one after another, so that keys can be pressed quickly.

import { byId, isTyping, postJson } from "./page.js";

const status = byId("label-status");
const done = [];
let inFlight = 0;
let last = Promise.resolve();
let lost = "";

const warnOnLeaving = (event) => event.preventDefault();

// `page` has: take(label), which gives { ids, revert }; and settled(), called when all is saved.
export function startLabelling(page) {
  function enqueue(work) {
    inFlight++;
    addEventListener("beforeunload", warnOnLeaving);
    last = last.then(work).then(
      (text) => (status.textContent = lost || text),
      (error) => (status.textContent = lost = `A change was not saved: ${error.message}.`),
    );
    last.then(() => {
      status.classList.toggle("errorlist", Boolean(lost));
      if (--inFlight) return;
      lost = "";
      removeEventListener("beforeunload", warnOnLeaving);
      page.settled();
    });
  }

  function give(label) {
    const { ids, revert } = page.take(label);
    enqueue(async () => {
      try {
        done.push({ revert, ...(await postJson("/api/labels", { frames: ids, label })) });
      } catch (error) {
        revert();
        throw error;
      }
      return `Saved: ${ids.length} frame${ids.length > 1 ? "s" : ""}, ${label || "no label"}.`;
    });
  }

  function undo() {
    enqueue(async () => {
      if (!done.length) return "Nothing to undo.";
      await postJson(`/api/labels/${done.at(-1).edit}/undo`);
      done.pop().revert();
      return "Undone.";
    });
  }

  const buttons = [...byId("label-keys").querySelectorAll("button")];
  for (const button of buttons) {
    button.addEventListener("click", () => (button.id === "undo" ? undo() : give(button.dataset.label)));
  }
  document.addEventListener("keydown", (event) => {
    if (!isTyping(event)) buttons.find((button) => button.dataset.press === event.key.toLowerCase())?.click();
  });
}
