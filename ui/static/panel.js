// Runs once for each panel. Gradio supplies `element`, `trigger` and `watch`.

// Gradio finds a panel's events by looking for their quoted names in this script.
const EVENTS = ["ask", "choose", "revise", "pick", "erase", "earlier", "confirm", "discard", "play", "decide"];

const openTab = (id) => document.querySelector(`[role=tab][data-tab-id=${id}]`)?.click();

// What needs no server.
const LOCAL = {
  menu: () => document.body.classList.toggle("menu-open"),
  load_data: () => openTab("data"),
  expand: (button) => button.closest(".table").classList.toggle("expanded"),
  language: (button) => {
    document.cookie = `language=${button.dataset.value}; max-age=31536000; samesite=lax; path=/`;
    location.reload();
  },
};

element.addEventListener("click", (click) => {
  const button = click.target.closest("button[data-event]");
  if (!button) return;
  const { event, sure } = button.dataset;
  if (event in LOCAL) return LOCAL[event](button);
  // The second half of a double click could land on a button that has only just appeared.
  if (click.detail > 1 || !EVENTS.includes(event) || (sure && !window.confirm(sure))) return;
  if (event === "pick") {
    document.body.classList.remove("menu-open");
    openTab("chat");
  }
  const reason = button.parentElement.querySelector("input[name=reason]")?.value;
  raise(event, { ...button.dataset, reason });
});

// The control is about to be replaced, so the answer takes the focus when it comes.
const raise = (event, data) => {
  element.dataset.refocus = "yes";
  trigger(event, data);
};

element.addEventListener("change", ({ target }) => {
  if (!target.matches("select[data-event=choose]") || !target.value) return;
  raise("choose", { ...target.dataset, value: target.value });
  target.value = "";
});

// While a proposal's lines differ from what was proposed, neither Confirm nor a typed yes is possible.
const markEdited = (form, edited) => {
  form?.classList.toggle("edited", edited);
  if (element.id === "log") document.querySelector("#box").inert = edited;
};
element.addEventListener("input", ({ target: { form } }) => {
  const differs = (each) => each.checked !== each.defaultChecked || each.value !== (each.defaultValue || "on");
  if (form?.matches(".lines")) markEdited(form, [...form.querySelectorAll("input")].some(differs));
});
element.addEventListener("reset", ({ target }) => target.matches(".lines") && markEdited(target, false));
element.addEventListener("submit", (submit) => {
  if (!submit.target.matches(".lines")) return;
  submit.preventDefault();
  const typed = (row) => (row.querySelector(":checked") ? (row.querySelector("[type=number]")?.value ?? "") : null);
  raise("revise", { ...submit.target.dataset, lines: [...submit.target.querySelectorAll("tbody tr")].map(typed) });
});

watch("value", () => {
  const header = element.querySelector("[data-title]");
  if (header) {
    document.title = header.dataset.title;
    document.documentElement.lang = header.lang;
  }
  // To the top of the newest turn, because an answer leads with its figure.
  const newest = element.querySelector("[data-newest]");
  const key = newest?.dataset.newest;
  if (newest && key !== element.dataset.shown) newest.scrollIntoView({ block: "start" });
  element.dataset.shown = key;
  if (element.dataset.refocus && !document.activeElement.closest("#box")) newest?.focus({ preventScroll: true });
  delete element.dataset.refocus;
  // Gradio keeps the elements that it can, and with them whatever was typed.
  element.querySelector("form.lines")?.reset();
  markEdited(null, false);
});
