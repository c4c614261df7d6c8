// The parts of the rating page that its scripts share. The form works without any of them.
export const stage = document.getElementById("screen");
export const base = stage.dataset.base;
export const form = () => document.getElementById("rating");
export const numberShown = () => form()?.elements.number.value;
export const questions = () => [...stage.querySelectorAll(".question:enabled")];
export const unanswered = () => questions().find((question) => !question.querySelector(":checked"));

const TIMEOUT_MS = 40000;
const indicator = document.getElementById("status");

export function show(state, text) {
  indicator.dataset.state = state;
  indicator.textContent = text;
}

// Only our own headers count: a proxy or a hotel's sign-in page can answer 200 or 403 too.
export async function ask(fields) {
  const options = { headers: { "X-Fragment": document.getElementById("instructions").dataset.version } };
  if (fields) Object.assign(options, { method: "POST", body: new URLSearchParams({ ...fields, ticket: stage.dataset.ticket }) });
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
