// A draft is what was entered for one pair. `sent` marks one that the server has not acknowledged.
import { base, form, numberShown, questions } from "./page.js";

const NOT_ENTERED = ["ticket", "number", "rubric", "corrects", "skipped", "skip", "keep", "replace"];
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
  const { elements } = form();
  // A draft must not pass for a correction of an answer that was saved after it.
  if ((fields.corrects ?? "0") !== elements.corrects.value) return false;
  // Under another rubric a point may mean something else.
  const entered = fields.rubric === elements.rubric.value ? fields : { comment: fields.comment };
  for (const [name, value] of Object.entries(entered)) {
    const field = elements[name];
    if (!field || NOT_ENTERED.includes(name)) continue;
    if (field.type === "radio") field.checked = true;
    else field.value = value;
  }
  return true;
}
