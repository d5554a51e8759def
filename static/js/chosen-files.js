// Turns what was picked or dropped into a flat list of { name, file }. A name includes its folders.

export function pickedFiles(input) {
  return [...input.files].map((file) => ({ name: file.webkitRelativePath || file.name, file }));
}

export async function droppedFiles(transfer) {
  // Take the entries before the first await, because the browser empties the transfer when the event ends.
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  return (await Promise.all(entries.map(filesUnder))).flat();
}

async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve) => entry.file(resolve, () => resolve(null)));
    return [{ name: entry.fullPath.slice(1), file }];
  }
  const reader = entry.createReader();
  const children = [];
  // A directory reader returns a hundred entries at a time.
  for (;;) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return children;
    children.push(...(await Promise.all(batch.map(filesUnder))).flat());
  }
}
