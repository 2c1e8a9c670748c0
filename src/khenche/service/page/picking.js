// The files that a person picks or drops. They are read at once, so what was sent can be sent again.
import { byId } from "../common/common.js";
import { model } from "./server.js";

// Each is { name, content, onDisk }. A file from a folder is named "folder/file".
async function read(picks) {
  const files = (await Promise.all(picks.map(filesOf))).flat();
  const limit = model.max_upload_bytes;
  if (files.reduce((sum, { onDisk }) => sum + onDisk.size, 0) > limit) throw { status: 413 };
  const snapshot = async (file) => ({ ...file, content: new Blob([await file.onDisk.arrayBuffer().catch(() => unreadable(file.name))]) });
  return Promise.all(files.map(snapshot));
}

function unreadable(file) {
  throw { code: "unreadable", values: { file } };
}

async function filesOf({ file, entry }) {
  if (!entry?.isDirectory) return [{ name: file.name, onDisk: file }];
  const reader = entry.createReader();
  const asked = (method, object) => new Promise(method.bind(object)).catch(() => unreadable(entry.name));
  const files = [];
  for (let batch; (batch = await asked(reader.readEntries, reader)).length; ) {
    for (const one of batch.filter(({ isFile }) => isFile)) files.push({ name: `${entry.name}/${one.name}`, onDisk: await asked(one.file, one) });
  }
  if (!files.length) throw { code: "empty_folder", values: { file: entry.name } };
  return files;
}

// Browsers refuse to read a file again once it has changed.
export async function changedOnDisk(files) {
  const changed = await Promise.all(files.map(({ name, onDisk }) => onDisk.slice(0, 1).arrayBuffer().then(() => [], () => [name])));
  return changed.flat();
}

// Calls `take` with a promise of the files.
export function onFiles(take) {
  byId("file").addEventListener("change", ({ target }) => {
    if (target.files.length) take(read([...target.files].map((file) => ({ file }))));
    target.value = ""; // So that the same file, once corrected, can be chosen again.
  });
  // Files may land anywhere on the page. Dragged text is left to the browser.
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      byId("drop").classList.toggle("ready", type === "dragover");
      if (type !== "drop" || byId("tools").hidden) return;
      const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
      take(read(items.map((item) => ({ file: item.getAsFile(), entry: item.webkitGetAsEntry() }))));
    });
  }
}
