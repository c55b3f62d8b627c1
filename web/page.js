// Loads the program behind a progress bar, and says in plain words why it cannot run, if it cannot.

const cover = document.getElementById("cover");
const bar = document.querySelector("progress");
let hasFailed = false;

function fail(message) {
  if (hasFailed) return;
  hasFailed = true;
  document.getElementById("message").textContent = message;
  bar.hidden = true;
  cover.hidden = false;
}

function hasWebGl2() {
  const context = document.createElement("canvas").getContext("webgl2");
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return Boolean(context);
}

async function download() {
  const response = await fetch("app_bg.wasm");
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const counter = new TransformStream({
    transform(chunk, stream) {
      bar.value += chunk.length;
      stream.enqueue(chunk);
    },
  });
  const headers = { "Content-Type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(response.body.pipeThrough(counter), { headers }));
}

async function start() {
  const module = await download();
  // Only now, because importing it reads the saved runs, and which of them other tabs have open.
  const { default: run } = await import("./app.js");
  await run({ module_or_path: module });
  const canvas = await shown();
  canvas.addEventListener("webglcontextlost", () => fail("The browser has reset its graphics. Reload the page to go on."));
  cover.hidden = !hasFailed;
  canvas.focus();
}

async function shown() {
  while (!document.querySelector("canvas")) await new Promise(requestAnimationFrame);
  return document.querySelector("canvas");
}

addEventListener("error", ({ error }) => {
  if (error instanceof WebAssembly.RuntimeError) {
    fail("The program has stopped after a fault. Reload the page to go on from the last save.");
  }
});

if (!hasWebGl2()) {
  fail("This page draws with WebGL2, which this browser lacks or has turned off. Turn on hardware acceleration in its settings, or try another browser.");
} else {
  start().catch((error) => {
    const isOld = error instanceof WebAssembly.CompileError;
    const advice = isOld ? "It needs a browser with WebAssembly SIMD." : "Reload the page to try again.";
    fail(`The program cannot start: ${error.message}. ${advice}`);
  });
}
