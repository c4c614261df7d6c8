// The parts of the rating page that its scripts share. The form works without any of them.
export const stage = document.getElementById("screen");
export const base = stage.dataset.base;
export const form = () => document.getElementById("rating");
// Not form.elements: a question named "elements" or "length" would take its place.
export const field = (name) => stage.querySelector(`#rating [name="${name}"]`);
export const numberShown = () => field("number")?.value;
export const isTryOut = "tryOut" in stage.dataset;
export const questions = () => [...stage.querySelectorAll(".question:enabled")];
export const entryBox = (question) => question.querySelector("textarea, [type=number]");
export const hasEntry = (box) => Boolean(box?.value || box?.validity.badInput);
export const isTouched = (question) => Boolean(question.querySelector(":checked") || hasEntry(entryBox(question)));
export const unanswered = () => questions().find((question) => !isAnswered(question));

export function isAnswered(question) {
  const box = entryBox(question);
  if (question.querySelector(":checked")) return true;
  if (box?.type === "number") return /^-?\d+$/.test(box.value) && box.validity.valid;
  return Boolean(box && (!box.required || box.value.trim()));
}

const TIMEOUT_MS = 40000;
const indicator = document.getElementById("status");

export function show(state, text) {
  indicator.dataset.state = state;
  indicator.textContent = text;
}

// Only our own headers count: a proxy or a hotel's sign-in page can answer 200 or 403 too.
export async function ask(fields) {
  const options = { headers: { "X-Fragment": document.getElementById("instructions").dataset.version } };
  const body = fields && new URLSearchParams({ ...fields, ticket: stage.dataset.ticket });
  if (body) Object.assign(options, { method: "POST", body });
  try {
    const response = await fetch(base, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
    return {
      code: response.status,
      saved: response.headers.get("X-Saved"),
      version: response.headers.get("X-Version"),
      shutOut: response.headers.has("X-Shut-Out"),
      body: await response.text(),
    };
  } catch {
    return { body: "" };
  }
}
