// Adds keys, drafts and saving without a page load to a form that also works without it.
const stage = document.getElementById("screen");
const indicator = document.getElementById("status");
const base = stage.dataset.base;
const RETRY_MS = 4000;
const TIMEOUT_MS = 40000;
const WAIT_MS = 10000;
const HIDDEN_FIELDS = ["ticket", "number", "rubric"];

let saving = false;
let timer;
let retry = null;

const form = () => document.getElementById("rating");
const questions = () => [...stage.querySelectorAll(".question:enabled")];
const unanswered = () => questions().find((question) => !question.querySelector(":checked"));

function show(state, text) {
  indicator.dataset.state = state;
  indicator.textContent = text;
}

// A draft is what was entered for one pair. `sent` marks one that the server has not acknowledged.
const drafts = {
  key: (number) => `draft:${base}${number}`,
  all() {
    try {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.key("")));
      return keys.map((key) => JSON.parse(localStorage[key]));
    } catch {
      return []; // the browser allows no storage
    }
  },
  set(number, draft) {
    try {
      if (draft) localStorage[this.key(number)] = JSON.stringify(draft);
      else localStorage.removeItem(this.key(number));
    } catch {
      // The answers are still in the form.
    }
  },
};

function keepDraft(sent, extra = {}) {
  const fields = { ...Object.fromEntries(new FormData(form())), ...extra };
  drafts.set(fields.number, { fields, sent });
  return fields;
}

function restoreDraft() {
  const draft = drafts.all().find(({ fields }) => fields.number === form().elements.number.value);
  if (!draft || !questions().length) return;
  for (const [name, value] of Object.entries(draft.fields)) {
    const field = form().elements[name];
    if (!field || HIDDEN_FIELDS.includes(name) || name === "skip") continue;
    if (field.type === "radio") field.checked = true;
    else field.value = value;
  }
  show("draft", "Not saved yet");
  if (draft.sent) save(keepDraft(true, draft.fields.skip ? { skip: "1" } : {}));
}

function highlight(question) {
  for (const other of questions()) other.classList.toggle("current", other === question);
}

function goTo(question) {
  highlight(question);
  if (question) (question.querySelector(":checked") ?? question.querySelector("input")).focus();
  else document.getElementById("save").focus();
}

function prepare() {
  clearTimeout(timer);
  retry = null;
  (document.getElementById("continue") ?? stage.querySelector("h1")).focus({ preventScroll: true });
  if (stage.querySelector("[data-wait]")) timer = setTimeout(checkAgain, WAIT_MS);
  if (!form()) return;
  form().noValidate = true;
  const turn = stage.querySelector(".answered");
  const pane = turn.closest(".thread");
  pane.scrollTop = Math.min(turn.offsetTop, turn.offsetTop + turn.offsetHeight + 8 - pane.clientHeight);
  restoreDraft();
  highlight(unanswered() ?? questions()[0]);
}

function replaceScreen(html) {
  stage.innerHTML = html;
  history.replaceState(null, "", base);
  if (!document.getElementById("continue")) scrollTo(0, 0);
  prepare();
}

async function ask(options) {
  const response = await fetch(base, { headers: { "X-Fragment": "1" }, signal: AbortSignal.timeout(TIMEOUT_MS), ...options });
  return { code: response.status, saved: response.headers.get("X-Saved"), html: await response.text() };
}

const post = (fields) => ask({ method: "POST", body: new URLSearchParams(fields) }).catch(() => ({}));

async function checkAgain() {
  const answer = await ask().catch(() => ({}));
  if (answer.code === 200 && !answer.html.includes("data-wait")) replaceScreen(answer.html);
  else timer = setTimeout(checkAgain, WAIT_MS);
}

async function save(fields) {
  if (saving) return;
  saving = true;
  clearTimeout(timer);
  if (!retry) show("saving", "Saving…");
  const before = JSON.stringify([...new FormData(form())]);
  const answer = await post(fields);
  saving = false;
  const edited = before !== JSON.stringify([...new FormData(form())]);
  const again = () => save(keepDraft(true, fields.skip ? { skip: "1" } : {}));
  // Only our own header counts: a proxy or a hotel's sign-in page can answer 200 too.
  if (answer.saved === "yes") {
    if (edited && !fields.skip) return again();
    drafts.set(fields.number, null);
    show("saved", fields.skip ? "Skipped" : "Saved");
    replaceScreen(answer.html);
  } else if (answer.saved === "no") {
    keepDraft(false);
    replaceScreen(answer.html);
    show("failed", "Not saved. See the note at the top.");
  } else if (answer.code === 403 || answer.code === 404) {
    keepDraft(false);
    retry = null;
    show("failed", "Not saved: your link no longer works. Ask for a new one; your answers stay in this browser.");
  } else {
    show("failed", "Not saved: the server is not answering. Your answers are kept, and this page keeps trying.");
    retry = again;
    timer = setTimeout(again, RETRY_MS);
  }
}

// Answers from a tab that was closed before the server had them.
async function sendLeftovers() {
  for (const { fields, sent } of drafts.all()) {
    if (!sent || fields.number === form()?.elements.number.value) continue;
    const answer = await post({ ...fields, ticket: form()?.elements.ticket.value ?? fields.ticket });
    if (answer.saved) drafts.set(fields.number, answer.saved === "yes" ? null : { fields, sent: false });
  }
}

stage.addEventListener("submit", (event) => {
  event.preventDefault();
  if (saving) return;
  if (event.submitter?.name === "skip") {
    const reason = form().elements.skip_reason;
    if (reason.value.trim()) return save(keepDraft(true, { skip: "1" }));
    reason.focus();
    return show("draft", "Give a reason");
  }
  const missing = unanswered();
  if (!missing) return save(keepDraft(true));
  // An untouched form means a second click that was meant for the pair before.
  if (form().querySelector(":checked")) {
    missing.classList.add("missing");
    show("draft", "Not all answered");
  }
  goTo(missing);
});

stage.addEventListener("input", ({ target }) => {
  target.closest(".question")?.classList.remove("missing");
  keepDraft(saving || retry !== null);
  if (!retry && !saving) show("draft", "Not saved yet");
});

stage.addEventListener("focusin", ({ target }) => {
  const question = target.closest(".question");
  if (question) highlight(question);
});

// After a click or a tap, the digits go on from the next open question. Arrow keys click too, with no detail.
stage.addEventListener("click", ({ target, detail }) => {
  if (detail && target.matches(".question input")) highlight(unanswered());
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape") document.querySelector(".help").open = false;
  if (key === "Enter" && event.repeat && !target.matches("textarea")) return event.preventDefault();
  if (!questions().length || event.isComposing || event.altKey) return;
  const typing = target.matches("textarea, input[type=text]");

  if (key === "Enter") {
    if (target.matches("a, summary, button") || (typing && event.shiftKey)) return;
    event.preventDefault();
    if (!event.repeat) form().requestSubmit(target.name === "skip_reason" ? form().elements.skip : null);
    return;
  }
  if (typing && key === "Escape") return goTo(unanswered());
  if (typing || event.ctrlKey || event.metaKey || event.repeat || saving) return;

  const all = questions();
  const current = all.findIndex((question) => question.classList.contains("current"));
  // The key's place counts as well as its character, for keyboards whose digits need Shift.
  const digit = /^\d$/.test(key) ? key : /^Digit(\d)$/.exec(event.code)?.[1];
  const option = digit && all[current]?.querySelector(`[data-key="${digit}"]`);
  if (option) {
    option.click();
    goTo(all[current + 1] ?? unanswered());
  } else if (key === "Backspace") {
    goTo(current < 0 ? all.at(-1) : all[Math.max(current - 1, 0)]);
  } else if (key.toLowerCase() === "c") {
    form().elements.comment.focus();
  } else {
    return;
  }
  event.preventDefault();
});

addEventListener("online", () => retry?.());
addEventListener("beforeunload", (event) => {
  if (retry) event.preventDefault();
});

prepare();
sendLeftovers();
