// Saves without a page load, and goes on trying until the server has the answer.
import { restartActivity } from "./activity.js";
import { allDrafts, keepDraft, restoreDraft, setDraft } from "./drafts.js";
import { goTo, highlight } from "./keys.js";
import { ask, base, form, numberShown, questions, show, stage, unanswered } from "./page.js";

const RETRY_MS = 4000;
const WAIT_MS = 10000;

let saving = false;
let timer;
let pending = null; // the fields on their way to the server, or waiting for another try
const refused = new Set(); // pairs whose draft is not sent again by itself until the next page load

const buttonIn = (fields) => Object.fromEntries(Object.entries(fields).filter(([name]) => ["skip", "keep", "replace"].includes(name)));

function prepare() {
  clearTimeout(timer);
  const feedback = document.getElementById("feedback");
  (document.getElementById("continue") ?? stage.querySelector("h1")).focus({ preventScroll: true });
  feedback?.scrollIntoView({ block: "nearest" });
  if (stage.querySelector("[data-wait]")) timer = setTimeout(checkAgain, WAIT_MS);
  if (form()) prepareForm();
  restartActivity();
  // Answers from a tab that was closed before the server had them. One at a time, since each may need a question.
  const leftover = allDrafts().find(({ fields, sent }) => sent && !refused.has(fields.number));
  if (leftover && !stage.querySelector("#conflict, .notice.bad")) save(leftover.fields);
}

function prepareForm() {
  form().noValidate = true;
  const turn = stage.querySelector(".answered");
  const pane = turn.closest(".thread");
  pane.scrollTop = Math.min(turn.offsetTop, turn.offsetTop + turn.offsetHeight + 8 - pane.clientHeight);
  // What became of the pair before matters more than this pair's draft.
  if (restoreDraft() && !stage.querySelector("[data-saved], [role=alert]")) show("draft", "Not saved yet");
  highlight(unanswered() ?? questions()[0]);
}

function replaceScreen(html) {
  // The word that an answer does not count stays until the rater sends the next one.
  const unread = document.getElementById("not-counted");
  stage.innerHTML = html;
  if (unread && !document.getElementById("not-counted")) stage.firstElementChild.after(unread);
  const instructions = document.getElementById("new-instructions");
  if (instructions) {
    document.getElementById("instructions").dataset.version = instructions.dataset.version;
    document.getElementById("instructions").replaceChildren(instructions.content);
  }
  history.replaceState(null, "", base);
  scrollTo(0, 0);
}

async function checkAgain() {
  const answer = await ask();
  if (answer.shutOut) return location.replace(base); // that page says why
  if (answer.code === 200 && answer.body.startsWith('<div class="standing"')) replaceScreen(answer.body);
  else return (timer = setTimeout(checkAgain, WAIT_MS));
  prepare();
}

async function save(fields) {
  if (saving) return;
  clearTimeout(timer);
  if (!pending) show("saving", "Saving…");
  [saving, pending] = [true, fields];
  stage.dataset.saving = fields.number === numberShown() ? "yes" : "";
  const answer = await ask(fields);
  [saving, stage.dataset.saving] = [false, ""];
  if (answer.saved === "yes") onSaved(fields, answer);
  else if (answer.saved === "no") onRefused(fields, answer);
  else onFailed(answer);
}

function onSaved(fields, answer) {
  const editedMeanwhile = pending && pending !== fields && answer.version !== "0";
  if (editedMeanwhile) {
    form().elements.corrects.value = answer.version;
    return save(keepDraft(true));
  }
  pending = null;
  setDraft(fields.number, null);
  replaceScreen(answer.body);
  show(document.getElementById("not-counted") ? "uncounted" : "saved", stage.querySelector("[data-saved]").dataset.saved);
  prepare();
}

function onRefused(fields, answer) {
  const latest = pending ?? fields;
  pending = null;
  refused.add(fields.number);
  replaceScreen(answer.body);
  // A conflict stays marked as sent, so that it is asked again if the page is closed before the rater chooses.
  setDraft(fields.number, { fields: latest, sent: document.getElementById("conflict") !== null });
  show("failed", "Not saved. See the note below.");
  prepare();
}

function onFailed(answer) {
  if (!pending) return; // a skip that was taken back
  if (answer.shutOut) {
    refused.add(pending.number);
    pending = null;
    return show("failed", "Not saved: your link no longer works. Ask for a new one; your answers stay in this browser.");
  }
  const blocked = [401, 403, 407].includes(answer.code);
  const cause = blocked ? `your network or a proxy refused the request (${answer.code})` : "the server is not answering";
  show("failed", `Not saved: ${cause}. Your answers are kept, and this page keeps trying.`);
  timer = setTimeout(retry, RETRY_MS);
}

function retry() {
  if (pending) save(pending);
}

function submit(button) {
  refused.delete(numberShown());
  document.getElementById("not-counted")?.remove();
  save(keepDraft(true, button?.name ? { [button.name]: button.value } : {}));
}

stage.addEventListener("submit", (event) => {
  event.preventDefault();
  if (stage.dataset.saving) return;
  const { skip_reason: reason, skip_category: category } = form().elements;
  if (event.submitter?.name === "skip" && !reason.value.trim() && ["", "other"].includes(category.value)) {
    reason.focus();
    return show("draft", "Give a reason");
  }
  const missing = ["skip", "keep"].includes(event.submitter?.name) ? null : unanswered();
  if (!missing) return submit(event.submitter);
  // An untouched form means a second click that was meant for the pair before.
  if (form().querySelector("input:checked")) {
    missing.classList.add("missing");
    show("draft", "Not all answered");
  }
  goTo(missing);
});

stage.addEventListener("input", ({ target }) => {
  const question = target.closest(".question");
  question?.classList.remove("missing");
  const isPending = () => pending?.number === numberShown();
  if (isPending() && pending.skip && question) pending = null; // answering takes a skip back
  if (isPending()) pending = keepDraft(true, buttonIn(pending));
  else keepDraft(document.getElementById("conflict") !== null);
  if (!pending) show("draft", "Not saved yet");
});

addEventListener("online", retry);
addEventListener("beforeunload", (event) => {
  if (pending) event.preventDefault();
});

prepare();
