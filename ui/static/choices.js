// Follows panel.js in the upload's report. A pick from any of its lists tries the files again.

let picked;

element.addEventListener("change", ({ target }) => {
  // A year that is still being typed.
  if (target.type === "date" && target.value.startsWith("0")) return;
  const value = target.type === "checkbox" && !target.checked ? "" : target.value;
  const folds = [...element.querySelectorAll("details[data-sheet][open]")];
  picked = { ...target.dataset, open: folds.map((each) => each.dataset.sheet) };
  trigger("choose", { ...target.dataset, value });
  // Until the new report comes, so that no pick is made on an old one.
  element.querySelector(".upload").inert = true;
});

watch("value", () => {
  element.querySelector(".upload")?.removeAttribute("inert");
  for (const each of element.querySelectorAll("[data-sheet]")) {
    const { sheet, key } = each.dataset;
    if (!key) each.open = picked?.open.includes(sheet) ?? false;
    else if (each.type === "checkbox") each.checked = each.hasAttribute("checked");
    else each.value = each.dataset.chosen;
    if (key && sheet === picked?.sheet && key === picked.key) each.focus({ preventScroll: true });
  }
  picked = undefined;
});
