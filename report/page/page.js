"use strict";

// The page is complete without this script, which adds the filters, copying and the theme switch.
// It moves recorded text only through textContent, never as markup.

function setUpFindings(run) {
  const section = run.querySelector(".findings");
  if (!section) return;
  const findings = [...section.querySelectorAll(".finding")];
  const controls = [...section.querySelectorAll(".filters [name]")];
  const control = (name) => controls.find((c) => c.name === name);

  const operations = new Map();
  const texts = new Map();
  for (const finding of findings) {
    finding.dataset.status = finding.querySelector("summary code").textContent;
    operations.set(finding.dataset.row, finding.querySelector("summary b").textContent);
    const parts = [...finding.querySelectorAll("summary, pre")].map((part) => part.textContent);
    texts.set(finding, parts.join("\n").toLowerCase());
  }
  for (const [row, name] of [...operations].sort((a, b) => a[1].localeCompare(b[1]))) {
    control("row").add(new Option(name, row));
  }
  for (const status of [...new Set(findings.map((f) => f.dataset.status))].sort()) {
    control("status").add(new Option(status, status));
  }

  function apply() {
    const words = control("text").value.toLowerCase().split(/\s+/);
    const chosen = controls.filter((c) => c.name !== "text" && c.value !== "");
    for (const finding of findings) {
      finding.hidden = !(
        chosen.every((c) => finding.dataset[c.name] === c.value) &&
        words.every((word) => texts.get(finding).includes(word))
      );
    }
    const shown = findings.filter((f) => !f.hidden);
    section.querySelector("output").textContent = `${shown.length} of ${findings.length} shown`;
    return shown;
  }

  function choose(values) {
    for (const c of controls) c.value = values[c.name] ?? "";
    return apply();
  }

  function jumpTo(kind, row, name) {
    // An operation with nothing in the sample has no option yet, and "any" would show the others'.
    if (row !== undefined && !operations.has(row)) {
      operations.set(row, name);
      control("row").add(new Option(name, row));
    }
    const [first] = choose({ kind, row });
    section.scrollIntoView();
    if (!first) return;
    first.open = true;
    first.querySelector("summary").focus({ preventScroll: true });
  }

  section.addEventListener("input", apply);
  run.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    const cell = button?.closest(".grid td");
    if (cell) {
      const row = cell.parentElement;
      jumpTo(String(cell.cellIndex - 2), String(row.sectionRowIndex), row.cells[0].firstChild.textContent);
    } else if (button?.matches(".link")) {
      jumpTo(button.dataset.kind, button.dataset.row, button.textContent);
    } else if (button?.matches(".clear")) {
      choose({});
    } else if (button?.matches(".copy")) {
      copy(button);
    }
  });
  section.querySelector(".filters").hidden = false;
  apply();
}

async function copy(button) {
  const line = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(line.textContent);
    button.textContent = "Copied";
  } catch {
    // A page served over plain HTTP has no clipboard.
    getSelection().selectAllChildren(line);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

document.querySelectorAll(".run").forEach(setUpFindings);

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.closest?.("input, select")) return;
  const search = (event.target.closest?.(".run") ?? document).querySelector("[name=text]");
  if (!search) return;
  event.preventDefault();
  search.focus();
});

const theme = document.getElementById("theme");
theme.hidden = false;
theme.addEventListener("click", () => {
  const root = document.documentElement;
  const now = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.dataset.theme = now === "dark" ? "light" : "dark";
});
