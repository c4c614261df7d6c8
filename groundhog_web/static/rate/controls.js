// What HTML cannot do for a question by itself: a slider that starts unset, and boxes that rule out the others.
import { stage } from "./page.js";

const numberBox = (control) => control.closest(".slider").querySelector("[type=number]");
const announce = (control) => control.dispatchEvent(new Event("input", { bubbles: true }));

export function syncSliders() {
  for (const range of stage.querySelectorAll("[type=range]")) {
    const { value } = numberBox(range);
    range.classList.toggle("unset", value === "");
    range.value = value || range.min;
    range.ariaValueText = value === "" ? "Not set" : null;
  }
}

function clearOthers(control) {
  const others = control.closest(".question").querySelectorAll("alone" in control.dataset ? "input" : "[data-alone]");
  for (const other of others) {
    if (other === control) continue;
    if (other.type === "number") other.value = "";
    else other.checked = false;
  }
}

// It captures, so that the form is in order before a draft is taken of it.
stage.addEventListener("input", ({ target }) => {
  if (!target.closest(".slider, .ticks")) return;
  if (target.type === "range") numberBox(target).value = target.value;
  if (target.type !== "checkbox" || target.checked) clearOthers(target);
  syncSliders();
}, { capture: true });

// An unset slider rests at its lowest value, so choosing that one changes nothing and sends no event.
stage.addEventListener("pointerup", ({ target }) => {
  if (target.classList.contains("unset")) announce(target);
});

// A finger that lands on a slider moves it at once. If it was there to scroll, the answer is put back.
let beforeTouch = null;

stage.addEventListener("pointerdown", ({ target }) => {
  if (target.type !== "range") return;
  beforeTouch = { number: numberBox(target).value, notApplicable: target.closest(".slider").querySelector(":checked") };
});

stage.addEventListener("pointercancel", ({ target }) => {
  if (target.type !== "range") return;
  const { number, notApplicable } = beforeTouch;
  numberBox(target).value = number;
  if (notApplicable) notApplicable.checked = true;
  announce(notApplicable ?? numberBox(target));
});

// A wheel that was meant to scroll would change the number under it.
stage.addEventListener("wheel", ({ target }) => {
  if (target.type === "number" && target === document.activeElement) target.blur();
}, { passive: true });

stage.dataset.scripted = "";
