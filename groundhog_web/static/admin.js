const offline = document.getElementById("offline");

// htmx shows nothing by itself when a request fails.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful) offline.hidden = true;
});
for (const failure of ["htmx:sendError", "htmx:timeout", "htmx:responseError"]) {
  document.addEventListener(failure, () => (offline.hidden = false));
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (form.dataset.sent || (question && !confirm(question))) return event.preventDefault();
  // A double click must not start a job twice.
  form.dataset.sent = "yes";
  setTimeout(() => delete form.dataset.sent, 2000);
});

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const field = target.previousElementSibling;
  field.select();
  // The clipboard API needs HTTPS or loopback.
  if (navigator.clipboard) await navigator.clipboard.writeText(field.value);
  else document.execCommand("copy");
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy"), 1500);
});

for (const turn of document.querySelectorAll(".thread .answered")) {
  const pane = turn.closest(".thread");
  pane.scrollTop = Math.min(turn.offsetTop, turn.offsetTop + turn.offsetHeight - pane.clientHeight);
}
