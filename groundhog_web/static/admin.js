const offline = document.getElementById("offline");

// htmx shows nothing by itself when a request fails.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful) offline.hidden = true;
});
for (const failure of ["htmx:sendError", "htmx:timeout", "htmx:responseError"]) {
  document.addEventListener(failure, ({ detail }) => {
    const tooLarge = detail.xhr?.status === 413;
    if (tooLarge) alert(new DOMParser().parseFromString(detail.xhr.response, "text/html").querySelector(".card p")?.textContent);
    offline.hidden = tooLarge;
  });
}

// A button that is replaced between press and release gets no click, so a refresh gives way to a press.
const CLICK_FOLLOWS_MS = 400; // a tap's click comes a moment after its release
let pressedUntil = 0;
const press = () => (pressedUntil = Infinity);
const release = () => (pressedUntil = Math.min(pressedUntil, performance.now() + CLICK_FOLLOWS_MS));
addEventListener("pointerdown", press);
addEventListener("keydown", ({ key }) => key === " " && press());
for (const end of ["pointerup", "pointercancel", "contextmenu", "keyup", "blur"]) addEventListener(end, release);
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const refresh = detail.requestConfig.elt.matches("[hx-trigger^=every]");
  if (refresh && performance.now() < pressedUntil) detail.shouldSwap = false;
});

// The raters' rows stand still while someone is choosing among them.
document.addEventListener("htmx:oobBeforeSwap", ({ detail }) => {
  const inUse = detail.target.id === "rows" && detail.target.querySelector(":checked, input:focus");
  if (inUse) detail.shouldSwap = false;
});
document.addEventListener("change", ({ target }) => {
  if (!target.matches("#rows [type=checkbox]")) return;
  const boxes = (selector) => target.form.querySelectorAll(selector);
  if (target.dataset.ticks) for (const box of boxes(`[name=${target.dataset.ticks}]`)) box.checked = target.checked;
  // "All" would still take in a rater whose tick has been taken away.
  if (!target.checked) for (const box of boxes("[data-ticks]")) box.checked = false;
});

// A refused form comes back scrolled to its top, which may be far from the cause.
document.querySelector("form .notice.bad[role=alert], .field .error")?.scrollIntoView({ block: "center" });

// Training takes a named setting or ticked inputs, so choosing one undoes the other.
const setting = document.querySelector("select[name=setting]");
const inputs = document.querySelectorAll("input[name=inputs]");
for (const box of inputs) box.addEventListener("change", () => box.checked && (setting.value = "custom"));
setting?.addEventListener("change", () => {
  if (setting.value !== "custom") for (const box of inputs) box.checked = false;
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  const question = event.submitter?.dataset.confirm ?? (form.querySelector("option[data-confirm]:checked") ?? form).dataset.confirm;
  if (form.dataset.sent || (question && !confirm(question))) return event.preventDefault();
  // A double click must not start a job twice. A download starts none, and leaves the page in use.
  if (event.submitter?.value === "download" || form.querySelector("option[data-download]:checked")) return;
  form.dataset.sent = "yes";
  setTimeout(() => delete form.dataset.sent, 2000);
  if (!event.defaultPrevented && form.method === "post") stillWaiting = setTimeout(showProgress, 1500);
});

// Making or copying a large study takes many seconds before the next page comes.
const working = document.getElementById("working");
let stillWaiting;
async function showProgress() {
  working.hidden = false;
  const answer = await fetch(working.dataset.progress).catch(() => null);
  const bars = answer?.ok && !answer.redirected ? await answer.text() : "";
  if (bars.includes("<progress")) working.innerHTML = bars;
  if (!working.hidden) stillWaiting = setTimeout(showProgress, 1000);
}
addEventListener("pagehide", () => {
  clearTimeout(stillWaiting);
  working.hidden = true;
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

// The server sees only the base name of an upload, so a folder's paths go in a field of their own.
const shownFiles = (input) => [...input.files].filter((file) => !file.webkitRelativePath.includes("/."));
document.addEventListener("formdata", ({ target, formData }) => {
  for (const input of target.querySelectorAll("input[webkitdirectory]:enabled")) {
    const files = shownFiles(input);
    formData.delete(input.name);
    for (const file of files) formData.append(input.name, file);
    formData.set(`${input.name}-paths`, JSON.stringify(files.map((file) => file.webkitRelativePath || file.name)));
  }
});
for (const choice of ["change", "cancel"]) {
  document.addEventListener(choice, ({ target }) => {
    if (!target.matches("input[webkitdirectory]")) return;
    target.setCustomValidity(shownFiles(target).length > target.dataset.mostFiles ? target.dataset.tooMany : "");
    if (target.validity.customError) target.reportValidity();
  });
}
