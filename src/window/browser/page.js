// What the window needs of its page: the address, the clipboard, and files coming and going.

const LARGEST_FILE_MB = 64;
const KEEP_DOWNLOAD_MS = 60_000;

const opened = [];

export const programName = () => document.querySelector("meta[name=application-name]")?.content || "qcade";
export const takeOpened = () => opened.shift();
export const wantsWidgets = () => Array.isArray(globalThis.qcadeWidgets);

export function showWidgets(json) {
  globalThis.qcadeWidgets = JSON.parse(json);
}

export function listen() {
  addEventListener("hashchange", () => location.reload());
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    open(event.dataTransfer.files[0]);
  });
  // The window sizes its own text. The browser keeps every other shortcut.
  addEventListener("keydown", (event) => {
    if ((event.ctrlKey || event.metaKey) && ["+", "=", "-", "0"].includes(event.key)) event.preventDefault();
  });
}

export function takeLink() {
  const parts = [...new URLSearchParams(location.hash.slice(1))];
  // A reload must go on with the run that the link began, not begin another.
  history.replaceState(null, "", location.pathname + location.search);
  return parts.map(([key, value]) => `${key}=${value}`);
}

export async function copyLink(parts) {
  const address = new URL(location.href);
  address.hash = new URLSearchParams(parts.map((part) => part.split(/=(.*)/s, 2)));
  try {
    await navigator.clipboard.writeText(address.href);
  } catch {
    prompt("The browser does not let this page use the clipboard. Copy the link from here:", address.href);
  }
}

export function download(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
}

export function chooseFile() {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  input.onchange = () => open(input.files[0]);
  input.click();
}

async function open(file) {
  if (!file) return;
  try {
    if (file.size > LARGEST_FILE_MB << 20) throw new Error(`it is over a page's limit of ${LARGEST_FILE_MB} MB`);
    opened.push({ name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) });
  } catch (error) {
    opened.push({ name: file.name, trouble: error.message });
  }
}
