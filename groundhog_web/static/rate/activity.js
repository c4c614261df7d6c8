// Tells the server that the rater is at work, so that their task does not go to someone else.
import { ask, isTryOut, numberShown } from "./page.js";

const EVERY_MS = 20000;
let lastReport = Date.now();
let timer = null;

// Asking for a task holds it too.
export function restartActivity() {
  clearTimeout(timer);
  timer = null;
  lastReport = Date.now();
}

async function report() {
  restartActivity();
  const number = numberShown();
  const answer = number && (await ask({ active: "1", number }));
  if (!answer?.body.startsWith('{"warning"') || number !== numberShown()) return;
  document.getElementById("warning").textContent = JSON.parse(answer.body).warning;
}

function noteActivity() {
  if (!isTryOut) timer ??= setTimeout(report, lastReport + EVERY_MS - Date.now());
}

for (const type of ["keydown", "input", "pointerdown", "pointermove", "wheel", "scroll", "focusin"]) {
  addEventListener(type, noteActivity, { capture: true, passive: true });
}
