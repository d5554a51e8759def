// Handles the label keys. Changes go to the server one after another, so that keys can be pressed quickly.

import { byId, isTyping, postJson } from "./page.js";

const status = byId("label-status");
const done = [];
let inFlight = 0;
let last = Promise.resolve();
let lost = "";

const warnOnLeaving = (event) => event.preventDefault();
const countFrames = (count) => `${count} frame${count === 1 ? "" : "s"}`;

// The notice stays until it is answered, since the person may be many frames further on by now.
function askAbout(conflicts, show, replace) {
  const counts = new Map();
  for (const { author, label } of conflicts) {
    const key = JSON.stringify([author, label]);
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  const theirs = [...counts].map(([key, count]) => {
    const [author, label] = JSON.parse(key);
    return `${author} has labelled ${countFrames(count)} as ${label}.`;
  });
  const notice = byId("label-conflict").content.firstElementChild.cloneNode(true);
  const mine = conflicts[0].proposed || "no label";
  notice.querySelector("p").textContent = `${theirs.join(" ")} Your choice, ${mine}, was not saved over theirs.`;
  notice.querySelector("[name=show]").addEventListener("click", show);
  for (const button of notice.querySelectorAll("[name=keep], [name=replace]")) button.addEventListener("click", () => notice.remove());
  notice.querySelector("[name=replace]").addEventListener("click", replace, { once: true });
  byId("label-conflicts").append(notice);
  notice.scrollIntoView({ block: "nearest" });
  return notice;
}

// `page` has these functions:
// - take(label) returns the ids of the frames to label, and moves on to the next frame.
// - saved(ids, label, conflicts) is optional. It returns a function to call after an undo,
//   whose argument says whether every frame was restored.
// - goTo(id) shows that frame.
// - settled() is called when every change has been saved.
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

  // Without `replace`, the server keeps any different label that a colleague gave, and we ask the user.
  function save(ids, label, replace = "") {
    enqueue(async () => {
      const answer = await postJson("/api/labels", { frames: ids, label, replace }).catch((error) => {
        page.goTo(ids[0]);
        throw error;
      });
      const kept = answer.conflicts.map((conflict) => conflict.frame);
      const overrule = () => save(kept, label, answer.fingerprint);
      const notice = kept.length ? askAbout(answer.conflicts, () => page.goTo(kept[0]), overrule) : null;
      const restore = page.saved?.(ids, label, answer.conflicts);
      if (!answer.changed && !answer.agreed) return "Nothing was changed.";
      done.push({ edit: answer.edit, ids, restore, notice });
      const saved = answer.changed ? `Saved: ${countFrames(answer.changed)}, ${label || "no label"}.` : "";
      const agreed = answer.agreed ? `${countFrames(answer.agreed)} already had the label ${label}.` : "";
      return `${saved} ${agreed}`.trim();
    });
  }

  const give = (label) => save(page.take(label), label);

  function undo() {
    enqueue(async () => {
      if (!done.length) return "Nothing to undo.";
      const { undone, left } = await postJson(`/api/labels/${done.at(-1).edit}/undo`).catch((error) => {
        // If the reply to an undo was lost, drop that edit, so that earlier edits can still be undone.
        if (error.message.includes("already undone")) done.pop();
        throw error;
      });
      const { ids, restore, notice } = done.pop();
      notice?.remove();
      restore?.(!left);
      page.goTo(ids[0]);
      if (!left) return "Undone.";
      const start = undone ? `Undone on ${countFrames(undone)}.` : "Nothing was undone.";
      return `${start} Someone has changed ${countFrames(left)} since, and that newer work was kept.`;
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
