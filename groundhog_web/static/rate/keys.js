// Rating by keyboard. A key that scrolls never enters an answer.
import { entryBox, field, form, hasEntry, isAnswered, questions, stage, unanswered } from "./page.js";

const SCROLL_PX = { ArrowUp: -40, ArrowDown: 40 };
const WAITS_FOR_ENTER = ".slider, .ticks, .written";

let typed = ""; // the start of a point's number, such as the 1 of 10

const current = () => stage.querySelector(".question.current");
const after = (question) => questions()[questions().indexOf(question) + 1];

export function highlight(question) {
  typed = "";
  for (const other of questions()) other.classList.toggle("current", other === question);
}

// The focus goes to the group, not to a control in it, which Space, an arrow or Backspace would change.
// An empty box has nothing to lose, and takes it.
export function goTo(question) {
  highlight(question);
  const group = question ?? document.getElementById("finish");
  const box = question && entryBox(question);
  group.tabIndex = -1;
  (box && !box.value ? box : group).focus();
  if (box?.validity.badInput) box.select();
  question?.scrollIntoView({ block: "nearest" });
}

const goOn = (question) => goTo(after(question) ?? unanswered());

function goBack() {
  const all = questions();
  goTo(current() ? all[Math.max(all.indexOf(current()) - 1, 0)] : all.at(-1));
}

function pressEnter(event) {
  const { target } = event;
  const question = target.closest(".question.current");
  if (target.matches("a, summary, button, select")) return;
  const startsALine = target.matches("textarea") && (target.value || !question);
  if (startsALine && !event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  const waited = question && (typed || question.matches(WAITS_FOR_ENTER));
  if (waited && isAnswered(question) && after(question)) return goOn(question);
  // Which of two answers to keep is never settled by a key that was meant for something else.
  if (document.getElementById("conflict")) return stage.querySelector("#conflict [name=keep]").focus();
  form().requestSubmit(target.name === "skip_reason" ? field("skip") : null);
}

// Returns whether the key was an option's, or the start of one.
function choose(question, key) {
  const options = [...question.querySelectorAll("[data-key]")];
  const startingWith = (keys) => options.filter((option) => option.dataset.key.startsWith(keys));
  const keys = startingWith(typed + key).length ? typed + key : key;
  const candidates = startingWith(keys);
  if (!candidates.length) return false;
  const option = candidates.find((candidate) => candidate.dataset.key === keys);
  option?.click();
  if (candidates.length > 1 || !option) {
    goTo(question);
    typed = keys;
  } else if (option.type === "radio" || (option.checked && "alone" in option.dataset)) {
    goOn(question);
  } else {
    goTo(question);
  }
  return true;
}

// Returns whether the key belongs in the question's number or text box, which then has the focus.
function typeInto(question, key) {
  const box = entryBox(question);
  if (!box || !(box.type === "number" ? /^[\d-]$/ : /^\S$/u).test(key)) return false;
  if (box === document.activeElement) return true;
  box.focus();
  if (box.type === "number") box.select();
  else box.setSelectionRange(box.value.length, box.value.length);
  return true;
}

function pressOther(event) {
  const { key } = event;
  const question = current();
  if (question && typeInto(question, key)) return;
  // The key's place counts as well as its character, for keyboards whose digits need Shift.
  const meanings = [key.toUpperCase(), /^Digit(\d)$/.exec(event.code)?.[1]].filter((one) => one?.length === 1);
  if (key === "Backspace") goBack();
  else if (key.toLowerCase() === "c") field("comment").focus();
  else if (!(question && meanings.some((meaning) => choose(question, meaning)))) return;
  event.preventDefault();
}

// Beside the questions, the arrows scroll what there is to read. The page follows the questions by itself.
function scroll(event) {
  const { key, target } = event;
  if (target.matches("textarea, select") || target.closest(".reading, .help")) return;
  const panes = [...stage.querySelectorAll(".reading :is(.thread, .words)")];
  const tooLong = panes.filter((pane) => pane.scrollHeight > pane.clientHeight + 1);
  const outputs = tooLong.filter((pane) => pane.matches(".words"));
  if (!tooLong.length && !target.matches(".question input")) return;
  event.preventDefault();
  if (!tooLong.length) return scrollBy(0, SCROLL_PX[key]);
  for (const pane of outputs.length ? outputs : tooLong) pane.scrollBy(0, SCROLL_PX[key]);
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape") document.querySelector(".help").open = false;
  if (key === "Enter" && event.repeat && (event.ctrlKey || event.metaKey || !target.matches("textarea"))) {
    return event.preventDefault();
  }
  if (key in SCROLL_PX) return scroll(event);
  if (!questions().length || event.isComposing || event.altKey) return;
  const writing = target.matches("textarea, select, input[type=text]");
  const inBox = target.matches(".question :is(textarea, [type=number])");
  const isCommand = key === "Backspace" && inBox ? !hasEntry(target) : !writing;
  if (key === "Enter") pressEnter(event);
  else if (key === "Escape" && inBox) goOn(target.closest(".question"));
  else if (key === "Escape" && writing) goTo(unanswered());
  else if (isCommand && !(event.ctrlKey || event.metaKey || event.repeat || stage.dataset.saving)) pressOther(event);
});

stage.addEventListener("focusin", ({ target }) => {
  const question = target.closest(".question");
  if (question) highlight(question);
});

// After a click or a tap, the digits go on from the next open question. Arrow keys click too, with no detail.
stage.addEventListener("click", ({ target, detail }) => {
  if (!detail || !["radio", "range"].includes(target.type)) return;
  if (target.type === "radio") {
    const question = target.closest(".question");
    question.tabIndex = -1;
    question.focus({ preventScroll: true });
  }
  highlight(unanswered());
});
