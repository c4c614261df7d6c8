// Rating by keyboard. A key that scrolls never enters an answer.
import { form, questions, stage, unanswered } from "./page.js";

const SCROLL_PX = { ArrowUp: -40, ArrowDown: 40 };

export function highlight(question) {
  for (const other of questions()) other.classList.toggle("current", other === question);
}

// The focus goes to the group, not to a control in it, which Space or an arrow would work.
export function goTo(question) {
  highlight(question);
  const group = question ?? document.getElementById("finish");
  group.tabIndex = -1;
  group.focus();
}

function pressEnter(event) {
  const { target } = event;
  if (target.matches("a, summary, button, select")) return;
  if (target.matches("textarea") && !event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  // Which of two answers to keep is never settled by a key that was meant for something else.
  if (document.getElementById("conflict")) return form().elements.keep.focus();
  form().requestSubmit(target.name === "skip_reason" ? form().elements.skip : null);
}

function pressOther(event) {
  const { key } = event;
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
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape") document.querySelector(".help").open = false;
  if (key === "Enter" && event.repeat && (event.ctrlKey || event.metaKey || !target.matches("textarea"))) {
    return event.preventDefault();
  }
  if (key in SCROLL_PX && target.matches("[type=radio]")) {
    event.preventDefault();
    return scrollBy(0, SCROLL_PX[key]);
  }
  if (!questions().length || event.isComposing || event.altKey) return;
  const typing = target.matches("textarea, select, input[type=text]");
  if (key === "Enter") pressEnter(event);
  else if (typing && key === "Escape") goTo(unanswered());
  else if (!(typing || event.ctrlKey || event.metaKey || event.repeat || stage.dataset.saving)) pressOther(event);
});

stage.addEventListener("focusin", ({ target }) => {
  const question = target.closest(".question");
  if (question) highlight(question);
});

// After a click or a tap, the digits go on from the next open question. Arrow keys click too, with no detail.
stage.addEventListener("click", ({ target, detail }) => {
  if (!detail || !target.matches(".question input")) return;
  const question = target.closest(".question");
  question.tabIndex = -1;
  question.focus({ preventScroll: true });
  highlight(unanswered());
});
