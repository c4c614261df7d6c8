// The rubric editor and its live view. Each of these is a convenience: the page works without them.
const draft = document.getElementById("draft");

document.getElementById("enter").addEventListener("click", (event) => {
  event.preventDefault();
  htmx.trigger(document.body, "edited");
});

draft.addEventListener("input", ({ target }) => {
  if (!target.closest("#editor") || target.type === "file") return;
  for (const preset of draft.querySelectorAll(".presets button")) preset.ariaPressed = "false";
  const heading = target.closest("details")?.querySelector("summary");
  if (target.name.endsWith("-name")) heading.querySelector("b").textContent = target.value;
  if (target.name.endsWith("-type")) heading.querySelector(".hint").textContent = target.selectedOptions[0].text;
});

draft.addEventListener("focusin", ({ target }) => {
  if (target.name === "instructions") document.getElementById("instructions-view").open = true;
});

// A part that has not changed is left alone, so that it keeps its scroll and a screen reader does not repeat it.
const lastShown = {};
document.addEventListener("htmx:oobBeforeSwap", ({ detail }) => {
  const html = detail.fragment.innerHTML;
  if (lastShown[detail.target.id] === html) detail.shouldSwap = false;
  lastShown[detail.target.id] = html;
});

// On a narrow screen the cause of a refusal is far below the top of the page.
document.querySelector(".doubt, .refusal, #summary .notice.bad")?.scrollIntoView({ block: "center" });

// The Rubric tab keeps no draft.
let submitting = false;
draft.addEventListener("submit", ({ submitter }) => (submitting = submitter?.value !== "download"));
addEventListener("beforeunload", (event) => {
  if (!submitting && document.getElementById("unsaved")) event.preventDefault();
});
