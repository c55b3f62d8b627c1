// Gives a trainer all the time that frames and input leave, a slice a task.

export function keepTurning(work, save) {
  const turning = new AbortController();
  // A timer waits at least 4 ms, and a second in a hidden tab. A message does not wait.
  const { port1: inbox, port2: outbox } = new MessageChannel();
  const next = () => outbox.postMessage(null);
  inbox.onmessage = () => {
    const rest = work();
    if (rest === undefined) {
      turning.abort();
    } else if (rest > 0) {
      setTimeout(next, rest);
    } else {
      next();
    }
  };
  next();

  const options = { signal: turning.signal };
  turning.signal.onabort = () => inbox.close();
  document.addEventListener("visibilitychange", () => document.hidden && save(), options);
  addEventListener("pagehide", () => save(), options);
  // Once a trap has left the program half-way through a change, it must not save.
  addEventListener("error", ({ error }) => error instanceof WebAssembly.RuntimeError && turning.abort(), options);
}
