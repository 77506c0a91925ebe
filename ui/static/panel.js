// Runs once for each panel. Gradio supplies `element`, `trigger` and `watch`.

// Gradio finds a panel's events by looking for their quoted names in this script.
const EVENTS = ["ask", "pick", "erase", "earlier", "confirm", "discard", "play", "decide"];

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
  trigger(event, { ...button.dataset, reason });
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
});
