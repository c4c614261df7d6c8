// A draft is what was entered for one task. `sent` marks one that the server has not acknowledged.
import { base, field, form, isTryOut, numberShown, questions, stage } from "./page.js";

const key = (number) => `draft:${base}${number}`;

export function allDrafts() {
  try {
    const keys = Object.keys(localStorage).filter((name) => name.startsWith(key("")));
    return keys.map((name) => JSON.parse(localStorage[name]));
  } catch {
    return []; // the browser allows no storage
  }
}

export function setDraft(number, draft) {
  if (isTryOut) return;
  try {
    if (draft) localStorage[key(number)] = JSON.stringify(draft);
    else localStorage.removeItem(key(number));
  } catch {
    // The answers are still in the form.
  }
}

// `button` has the name and value of the button that was pressed, if that was not Save.
export function keepDraft(sent, button = {}) {
  const fields = { ...Object.fromEntries(new FormData(form())), ...button };
  setDraft(fields.number, { fields, sent });
  return fields;
}

// Returns whether it put anything into the form.
export function restoreDraft() {
  const fields = allDrafts().find((draft) => draft.fields.number === numberShown())?.fields;
  if (!fields || !questions().length) return false;
  // A draft must not pass for a correction of an answer that was saved after it.
  if ((fields.corrects ?? "0") !== field("corrects").value) return false;
  field("comment").value = fields.comment ?? "";
  // Under other questions a point may mean something else, so only words return. A corrected wording changes nothing.
  const version = Number(fields.rubric);
  const sameQuestions = version >= Number(field("rubric").dataset.since) && version <= Number(field("rubric").value);
  const controls = sameQuestions ? ":is(input, textarea, select)" : "textarea";
  const entered = new Map(Object.entries(fields));
  for (const control of stage.querySelectorAll(`:is(.question, .skip) ${controls}[name]`)) {
    if (["radio", "checkbox"].includes(control.type)) control.checked = entered.get(control.name) === control.value;
    else control.value = entered.get(control.name) ?? "";
  }
  return true;
}
