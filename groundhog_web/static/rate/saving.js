// Saves without a page load, and goes on trying until the server has the answer.
import { restartActivity } from "./activity.js";
import { syncSliders } from "./controls.js";
import { allDrafts, keepDraft, restoreDraft, setDraft } from "./drafts.js";
import { goTo, highlight } from "./keys.js";
import { ask, base, field, form, hasEntry, isTouched, numberShown, questions, show, stage, unanswered } from "./page.js";

const RETRY_MS = 4000;
const WAIT_MS = 10000;

let saving = false;
let timer;
let attempt = null; // the fields on their way to the server, or waiting for another try
let edited = false; // whether the form has changed since then
let stay = false; // whether the rater is still at work on the task, so that a save must not take it away
const refused = new Set(); // tasks whose draft is not sent again by itself until the next page load

function prepare() {
  clearTimeout(timer);
  const feedback = document.getElementById("feedback");
  (document.getElementById("continue") ?? stage.querySelector("h1")).focus({ preventScroll: true });
  feedback?.scrollIntoView({ block: "nearest" });
  if (stage.querySelector("[data-wait]")) timer = setTimeout(checkAgain, WAIT_MS);
  if (form()) prepareForm();
  restartActivity();
  sendLeftover();
}

// Answers from a tab that was closed before the server had them. One at a time, since each may need a question.
function sendLeftover() {
  const leftover = allDrafts().find(({ fields, sent }) => sent && !refused.has(fields.number));
  if (leftover && !stage.querySelector("#conflict, .notice.bad")) save(leftover.fields);
}

function prepareForm() {
  form().noValidate = true;
  const turn = stage.querySelector(".answered");
  const pane = turn?.closest(".thread");
  if (pane) pane.scrollTop = Math.min(turn.offsetTop, turn.offsetTop + turn.offsetHeight + 8 - pane.clientHeight);
  // What became of the task before matters more than this task's draft.
  if (restoreDraft() && !stage.querySelector("[data-saved], [role=alert]")) show("draft", "Not saved yet");
  syncSliders();
  highlight(questions().some(isTouched) ? (unanswered() ?? questions()[0]) : questions()[0]);
}

function replaceScreen(html) {
  // The word that an answer does not count stays until the rater sends the next one.
  const unread = document.getElementById("not-counted");
  stage.innerHTML = html;
  addNotice(unread);
  [edited, stay] = [false, false];
  const instructions = document.getElementById("new-instructions");
  if (instructions) {
    document.getElementById("instructions").dataset.version = instructions.dataset.version;
    document.getElementById("instructions").replaceChildren(instructions.content);
  }
  history.replaceState(null, "", base);
  scrollTo(0, 0);
}

function addNotice(notice) {
  if (notice && !document.getElementById(notice.id)) stage.firstElementChild.after(notice);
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
  if (!attempt) show("saving", "Saving…");
  [saving, attempt] = [true, fields];
  stage.dataset.saving = fields.number === numberShown() ? "yes" : "";
  const answer = await ask(fields);
  [saving, stage.dataset.saving] = [false, ""];
  if (answer.saved === "yes") onSaved(fields, answer);
  else if (answer.saved === "no") onRefused(fields, answer);
  else onFailed(answer);
}

function onSaved(fields, answer) {
  const onScreen = fields.number === numberShown();
  if (!attempt) return; // a skip that was taken back, too late; the next save says so
  attempt = null;
  if (onScreen) field("corrects").value = answer.version;
  if (onScreen && edited) {
    edited = false;
    return save(keepDraft(true));
  }
  setDraft(fields.number, null);
  const next = document.createRange().createContextualFragment(answer.body);
  const notCounted = next.getElementById("not-counted");
  const outcome = next.querySelector("[data-saved]").dataset.saved;
  show(notCounted ? "uncounted" : "saved", onScreen && stay && outcome === "Saved" ? "Saved so far" : outcome);
  if (stay || (form() && !onScreen)) {
    addNotice(notCounted);
    sendLeftover();
  } else {
    replaceScreen(answer.body);
    prepare();
  }
}

function onRefused(fields, answer) {
  const latest = edited && fields.number === numberShown() ? keepDraft(false) : fields;
  attempt = null;
  refused.add(fields.number);
  replaceScreen(answer.body);
  // A conflict stays marked as sent, so that it is asked again if the page is closed before the rater chooses.
  setDraft(fields.number, { fields: latest, sent: document.getElementById("conflict") !== null });
  show("failed", "Not saved. See the note below.");
  prepare();
}

function onFailed(answer) {
  if (!attempt) return; // a skip that was taken back
  if (answer.shutOut) {
    refused.add(attempt.number);
    attempt = null;
    return show("failed", "Not saved: your link no longer works. Ask for a new one; your answers stay in this browser.");
  }
  const blocked = [401, 403, 407].includes(answer.code);
  const cause = blocked ? `your network or a proxy refused the request (${answer.code})` : "the server is not answering";
  show("failed", `Not saved: ${cause}. Your answers are kept, and this page keeps trying.`);
  timer = setTimeout(retry, RETRY_MS);
}

// The server may have stored the last attempt, so that goes again first. Later edits follow as its correction.
function retry() {
  if (attempt) save(attempt);
}

const answerIsOnItsWay = () => attempt?.number === numberShown() && !attempt.skip && !attempt.keep;

function submit(button) {
  stay = false;
  refused.delete(numberShown());
  document.getElementById("not-counted")?.remove();
  if (answerIsOnItsWay() && !button?.name) return retry();
  if (stage.dataset.saving) return;
  edited = false;
  save(keepDraft(true, button?.name ? { [button.name]: button.value } : {}));
}

stage.addEventListener("submit", (event) => {
  event.preventDefault();
  const [reason, category] = [field("skip_reason"), field("skip_category")];
  if (event.submitter?.name === "skip" && !reason.value.trim() && ["", "other"].includes(category.value)) {
    reason.focus();
    return show("draft", "Give a reason");
  }
  const missing = ["skip", "keep"].includes(event.submitter?.name) ? null : unanswered();
  if (!missing) return submit(event.submitter);
  // An untouched form means a second click that was meant for the task before.
  if (questions().some(isTouched)) {
    missing.classList.add("missing");
    const box = missing.querySelector("[type=number]");
    show("draft", hasEntry(box) ? `Use ${box.min} to ${box.max}` : "Not all answered");
  }
  goTo(missing);
});

stage.addEventListener("input", ({ target }) => {
  target.closest(".question")?.classList.remove("missing");
  [stay, edited] = [true, answerIsOnItsWay()];
  if (!edited && attempt?.number === numberShown()) attempt = null; // going on with a task takes its skip back
  keepDraft(edited || document.getElementById("conflict") !== null);
  if (!attempt) show("draft", "Not saved yet");
});

stage.addEventListener("focusin", ({ target }) => {
  stay ||= target.matches("textarea");
});

addEventListener("online", retry);
addEventListener("beforeunload", (event) => {
  if (attempt) event.preventDefault();
});

prepare();
