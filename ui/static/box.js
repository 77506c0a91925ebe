// The message box: suggests names while the user types, and gives Gradio's buttons their names.
{
  const box = () => document.querySelector("#box textarea");
  const list = Object.assign(document.createElement("div"), { id: "names", role: "listbox" });
  let fragment = "", timer;

  const close = () => {
    clearTimeout(timer);
    list.replaceChildren();
    box()?.removeAttribute("aria-activedescendant");
  };
  const beforeCaret = () => box().value.slice(0, box().selectionStart);

  const suggest = async () => {
    const typed = beforeCaret();
    const response = await fetch(`/names?${new URLSearchParams({ typed: typed.slice(-60) })}`);
    const found = response.ok ? await response.json() : { names: [] };
    if (typed !== beforeCaret()) return;
    fragment = found.fragment;
    const option = (name, at) =>
      Object.assign(document.createElement("div"), { id: `name-${at}`, role: "option", textContent: name });
    list.replaceChildren(...found.names.map(option));
    list.ariaLabel = box().placeholder;
    box().closest("#box").prepend(list);
  };

  const take = (option) => {
    const end = box().selectionStart, name = option.textContent;
    if (beforeCaret().endsWith(fragment)) {
      box().setRangeText(/[\u3400-\u9fff]$/.test(name) ? name : `${name} `, end - fragment.length, end, "end");
      box().dispatchEvent(new Event("input", { bubbles: true }));
    }
    close();
  };

  document.addEventListener("input", (event) => {
    if (event.target !== box()) return;
    close();
    timer = setTimeout(() => suggest().catch(close), 150);
  });
  document.addEventListener("focusout", (event) => event.target === box() && close());
  // The box keeps the focus, so that a phone's keyboard stays open.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  list.addEventListener("click", (event) => event.target !== list && take(event.target));

  document.addEventListener("keydown", (event) => {
    if (event.target !== box() || event.isComposing) return;
    const options = [...list.children], active = list.querySelector("[aria-selected=true]");
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && options.length) {
      const next = options.at((active ? options.indexOf(active) + step : Math.min(step, 0)) % options.length);
      options.forEach((each) => (each.ariaSelected = each === next));
      next.scrollIntoView({ block: "nearest" });
      box().setAttribute("aria-activedescendant", next.id);
    } else if (event.key === "Enter" && active) {
      take(active);
    } else {
      return ["Enter", "Escape"].includes(event.key) && close();
    }
    event.preventDefault();
    event.stopPropagation();
  }, true);

  // Gradio makes Send and Stop anew for each turn, as icons with no words.
  new MutationObserver(() => {
    const words = document.querySelector("header[data-send]")?.dataset;
    for (const button of words ? document.querySelectorAll("#box button") : []) {
      button.ariaLabel = button.matches(".stop-button") ? words.stop : words.send;
    }
  }).observe(document.documentElement, { childList: true, subtree: true });
}
