// The night page's frame viewer.

const byId = (id) => document.getElementById(id);
const frames = JSON.parse(byId("frames").textContent);
const viewer = document.querySelector(".viewer");
const position = byId("position");
const picture = byId("frame");
const startS = frames.timesS[0];
const spanS = frames.endS - startS;

const frameAt = (timeS) => Math.max(0, frames.timesS.findLastIndex((t) => t <= timeS));
const urlOf = (pattern) => pattern.replace("/0/", `/${frames.ids[position.valueAsNumber]}/`);

function showKey(element, name) {
  element.dataset.key = element.textContent = name;
}

// One request at a time, so that dragging the slider does not queue a whole night of pictures.
function loadPicture() {
  const contrast = viewer.querySelector("[name=contrast]:checked").value;
  const url = urlOf(viewer.dataset[`${contrast}Url`]);
  if (picture.complete && picture.getAttribute("src") !== url) picture.src = url;
}

function show(wanted) {
  position.value = wanted; // the slider clamps it
  const index = position.valueAsNumber;
  const time = new Date(frames.timesS[index] * 1000).toISOString();
  byId("frame-time").dateTime = time;
  byId("frame-time").textContent = `${time.slice(0, 10)} ${time.slice(11, 19)} UT`;
  byId("frame-confidence").textContent = `confidence ${frames.confidences[index].toFixed(2)}`;
  showKey(byId("frame-label"), frames.labels[index]);
  showKey(byId("frame-sky"), frames.skies[index]);
  byId("cursor").style.left = `${(100 * (frames.timesS[index] - startS)) / spanS}%`;
  byId("why").href = urlOf(viewer.dataset.pageUrl);
  loadPicture();
}

const step = (by) => show(position.valueAsNumber + by);

picture.addEventListener("load", loadPicture);
picture.addEventListener("error", loadPicture);
viewer.addEventListener("input", () => step(0));
byId("previous").addEventListener("click", () => step(-1));
byId("next").addEventListener("click", () => step(1));
byId("timeline").addEventListener("click", (event) => {
  const box = event.currentTarget.getBoundingClientRect();
  show(frameAt(startS + (spanS * (event.clientX - box.left)) / box.width));
});
document.addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!by || event.altKey || event.metaKey) return;
  event.preventDefault();
  step(by);
});

position.max = frames.ids.length - 1;
const linked = frames.ids.indexOf(Number(location.hash.slice(1)));
show(linked < 0 ? frameAt(frames.coverS) : linked);
