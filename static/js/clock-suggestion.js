// Asks the stars for the clock's zone once the place is known, and preselects their answer.
// A zone that the person has chosen is never replaced.

const ANSWERS = ["station", "latitude", "longitude", "date_order", "start_time", "cadence"];
const TYPING_PAUSE_MS = 800;

function follow(note) {
  const { elements } = note.closest("form");
  const zone = elements.clock_zone;
  const offered = zone.value;
  let chosen = "chosen" in note.dataset;
  let asked;
  let timer;

  async function ask() {
    const given = ANSWERS.filter((name) => elements[name]?.value).map((name) => [name, elements[name].value]);
    const query = String(new URLSearchParams([...given, ["clock_zone", offered]]));
    if (query === asked) return;
    asked = query;
    show({ text: "Looking at the stars…" });
    const suggestion = await fetch(`${note.dataset.url}?${query}`)
      .then((response) => (response.ok ? response.json() : null))
      .catch(() => null);
    if (query === asked) show(suggestion?.clock_suggestion);
  }

  function show(suggestion) {
    note.textContent = suggestion?.text ?? "";
    if (!chosen) zone.value = suggestion?.clock_zone || offered;
  }

  zone.addEventListener("change", () => (chosen = true));
  for (const name of ANSWERS) {
    elements[name]?.addEventListener("input", () => {
      if (name === "station" && elements.longitude?.value) return; // the place stays as typed
      asked = undefined;
      show(null); // it was about other answers
      clearTimeout(timer);
      timer = setTimeout(ask, TYPING_PAUSE_MS);
    });
  }
  ask();
}

document.querySelectorAll(".clock-suggestion").forEach(follow);
