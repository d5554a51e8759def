// Sends each file in a request of its own, then hands over to the upload's page.

import { droppedFiles, pickedFiles } from "./chosen-files.js";

const AT_ONCE = 4;
const ATTEMPTS = 3;

const byId = (id) => document.getElementById(id);
const drop = byId("drop");
const token = drop.elements.csrfmiddlewaretoken.value;
const megabytes = (bytes) => (bytes / 1e6).toFixed(1);
const warnOnLeaving = (event) => event.preventDefault();

let uploadUrl = null;
let unsent = [];

// XMLHttpRequest, because fetch cannot report how much of a body has gone.
function request(method, url, body, onProgress) {
  return new Promise((resolve, reject) => {
    const xhr = new XMLHttpRequest();
    xhr.open(method, url);
    xhr.responseType = "json";
    xhr.setRequestHeader("X-CSRFToken", token);
    xhr.upload.onprogress = (event) => onProgress?.(event.loaded);
    xhr.onerror = () => reject(new Error("the connection was lost"));
    xhr.onload = () => {
      // Only these mean stored: a sign-in page would answer 200.
      if (xhr.status === 201 || xhr.status === 204) return resolve(xhr.response);
      const signedOut = xhr.status === 200 || xhr.status === 403;
      const reason = signedOut ? "you are signed out" : `the server answered ${xhr.status}`;
      reject(new Error(xhr.response?.error ?? reason));
    };
    xhr.send(body);
  });
}

async function sendOne({ name, file }, onProgress) {
  if (!file) throw new Error("the browser could not open it");
  const url = `${uploadUrl}file?${new URLSearchParams({ name, size: file.size })}`;
  for (let attempt = 1; ; attempt++) {
    try {
      return await request("PUT", url, file, onProgress);
    } catch (error) {
      if (attempt === ATTEMPTS) throw error;
      await new Promise((resolve) => setTimeout(resolve, 500 * attempt));
    }
  }
}

async function sendAll(items) {
  const totalBytes = items.reduce((sum, { file }) => sum + (file?.size ?? 0), 0);
  const waiting = items.values();
  const failures = [];
  let sentFiles = 0;
  let sentBytes = 0;

  function showProgress() {
    Object.assign(byId("sent"), { max: totalBytes || 1, value: sentBytes });
    byId("sent-text").textContent =
      `Uploading: ${sentFiles} of ${items.length} files, ` +
      `${megabytes(sentBytes)} of ${megabytes(totalBytes)} MB`;
  }

  async function lane() {
    for (const item of waiting) {
      let counted = 0;
      const onProgress = (bytes) => {
        sentBytes += bytes - counted;
        counted = bytes;
        showProgress();
      };
      try {
        await sendOne(item, onProgress);
        sentFiles++;
        onProgress(item.file.size);
      } catch (error) {
        failures.push({ ...item, reason: error.message });
        onProgress(0);
      }
    }
  }

  showProgress();
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
  return failures;
}

async function upload(items) {
  byId("trouble").hidden = true;
  byId("sending").hidden = false;
  if (!items.length) {
    byId("sent-text").textContent = "There are no files in that. Choose another folder.";
    return;
  }
  drop.hidden = true;
  addEventListener("beforeunload", warnOnLeaving);
  try {
    uploadUrl ??= (await request("POST", location.pathname)).url;
    unsent = await sendAll(items);
  } catch (error) {
    unsent = items.map((item) => ({ ...item, reason: error.message }));
  }
  removeEventListener("beforeunload", warnOnLeaving);
  if (unsent.length) showTrouble();
  else submit();
}

function showTrouble() {
  const lines = unsent.map(({ name, reason }) =>
    Object.assign(document.createElement("li"), { textContent: `${name}: ${reason}` }),
  );
  byId("trouble").querySelector("ul").replaceChildren(...lines);
  byId("without").hidden = !uploadUrl;
  byId("trouble").hidden = false;
}

function submit() {
  Object.assign(drop, { method: "post", action: `${uploadUrl}submit` }).submit();
}

byId("again").addEventListener("click", () => upload(unsent));
byId("without").addEventListener("click", submit);
drop.addEventListener("change", (event) => upload(pickedFiles(event.target)));
// On the whole page: a drop that just misses the box would otherwise open the file instead.
addEventListener("dragover", (event) => {
  event.preventDefault();
  drop.classList.add("over");
});
addEventListener("dragleave", () => drop.classList.remove("over"));
addEventListener("drop", async (event) => {
  event.preventDefault();
  drop.classList.remove("over");
  if (!drop.hidden) upload(await droppedFiles(event.dataTransfer));
});
