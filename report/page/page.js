"use strict";

// The page is complete without this script, which adds the filters, copying and the theme switch.
// It moves recorded text only through textContent, never as markup.

// A list is a section with filters. The address says what they are, as in #run1-findings?kind=F100, and both the
// controls and the items are set from it, so that a link, a reload and Back all show the same.
class List {
  constructor(section, describe) {
    this.section = section;
    this.describe = describe;
    this.items = [...section.querySelectorAll(".item")];
    this.controls = [...section.querySelectorAll(".filters [name]")];
    this.texts = new Map();
    section.querySelector(".filters").hidden = false;
    section.querySelector(".filters").addEventListener("input", (event) => this.changed(event.target.name));
    section.querySelector(".clear").addEventListener("click", () => {
      this.show(new URLSearchParams());
      this.changed("");
    });
  }

  // offer adds a choice to a control, unless it has it.
  offer(name, value, label) {
    const control = this.controls.find((c) => c.name === name);
    if (!control.options || [...control.options].some((option) => option.value === value)) return;
    control.add(new Option(label, value));
  }

  chosen() {
    return this.controls.filter((c) => c.value !== "").map((c) => [c.name, c.value]);
  }

  changed(name) {
    const query = new URLSearchParams(this.chosen()).toString();
    const address = `#${this.section.id}${query && "?"}${query}`;
    // Typing makes one step of history, not one for each letter.
    if (name === "text" && history.state === "typing") {
      history.replaceState("typing", "", address);
    } else {
      history.pushState(name === "text" ? "typing" : null, "", address);
    }
    this.filter();
  }

  show(query) {
    for (const control of this.controls) {
      const value = query.get(control.name) ?? "";
      // A value that nothing here has must match nothing, and "any" would show everything.
      this.offer(control.name, value, value);
      control.value = value;
    }
    return this.filter();
  }

  textOf(item) {
    if (!this.texts.has(item)) this.texts.set(item, item.textContent.toLowerCase());
    return this.texts.get(item);
  }

  matches(item, name, value) {
    if (name === "text") return value.toLowerCase().split(/\s+/).every((word) => this.textOf(item).includes(word));
    if (name === "traits") return item.dataset.traits.split(" ").includes(value);
    return item.dataset[name] === value;
  }

  filter() {
    const chosen = this.chosen();
    for (const item of this.items) {
      item.hidden = !chosen.every(([name, value]) => this.matches(item, name, value));
    }
    const shown = this.items.filter((item) => !item.hidden);
    this.section.querySelector("output").textContent = this.describe(this, chosen, shown);
    return shown;
  }
}

const number = (n) => n.toLocaleString("en-US");

function describeOperations(list, chosen, shown) {
  for (const part of list.section.querySelectorAll("table, details")) {
    part.hidden = chosen.length > 0 && !shown.some((item) => part.contains(item));
    if (part.matches("details") && chosen.length > 0) part.open = true;
  }
  return `${number(shown.length)} of ${number(list.items.length)} shown`;
}

// readTally gives the exact counts, of which the findings on the page are a sample.
function readTally(section) {
  return section.dataset.tally.split(" ").filter(Boolean).map((line) => {
    const [problem, kind, severity, operation, standing, count, firstSeq] = line.split(",");
    return { problem, kind, severity, operation, standing, count: Number(count), firstSeq: Number(firstSeq) };
  });
}

function describeFindings(list, chosen, shown, tally) {
  const examples = `${number(shown.length)} example${shown.length === 1 ? "" : "s"}`;
  const countable = chosen.every(([name]) => name !== "text" && name !== "status");
  const rows = countable ? tally.filter((row) => chosen.every(([name, value]) => row[name] === value)) : [];
  const total = rows.reduce((sum, row) => sum + row.count, 0);

  const unsampled = list.section.querySelector(".unsampled");
  unsampled.hidden = shown.length > 0 || !countable || (total === 0 && tally.length > 0);
  unsampled.querySelector("span").hidden = total === 0;
  unsampled.querySelector(".seq").textContent = Math.min(...rows.map((row) => row.firstSeq));
  return total > 0 ? `${examples} of ${number(total)}` : examples;
}

function findingsList(section) {
  const tally = readTally(section);
  const list = new List(section, (...state) => describeFindings(...state, tally));
  const run = section.closest(".run");
  for (const { dataset, firstElementChild: summary } of run.querySelectorAll(".problem")) {
    const words = summary.querySelector(".clue").textContent || summary.querySelector("b").textContent;
    list.offer("problem", dataset.problem, `${dataset.problem} ${words.slice(0, 60)}`);
  }
  const faulty = [...run.querySelectorAll("tr[data-traits~=faulty]")];
  const operations = faulty.map((row) => [row.dataset.operation, row.querySelector("span").textContent]);
  for (const [value, name] of operations.sort((a, b) => a[1].localeCompare(b[1]))) {
    list.offer("operation", value, name);
  }
  for (const status of [...new Set(list.items.map((item) => item.dataset.status))].sort()) {
    list.offer("status", status, status);
  }
  return list;
}

const lists = [
  ...[...document.querySelectorAll(".operations")].map((section) => new List(section, describeOperations)),
  ...[...document.querySelectorAll(".findings")].map(findingsList),
];

function reveal(element) {
  for (let fold = element.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  element.querySelector(":scope > summary")?.focus({ preventScroll: true });
}

function followAddress() {
  const [id, query = ""] = location.hash.slice(1).split(/\?(.*)/);
  const target = document.getElementById(id);
  for (const list of lists) {
    const [first] = list.show(new URLSearchParams(list.section === target ? query : ""));
    if (list.section === target && query && first) reveal(first);
  }
  if (!target) return;
  reveal(target);
  target.scrollIntoView();
}

followAddress();
addEventListener("hashchange", followAddress);

// Paper cannot be unfolded. Findings are too many to print whole, so only those that the reader opened are.
let unfoldedForPrint = [];
addEventListener("beforeprint", () => {
  unfoldedForPrint = [...document.querySelectorAll("details:not([open], .finding, .timeline)")];
  for (const fold of unfoldedForPrint) fold.open = true;
});
addEventListener("afterprint", () => {
  for (const fold of unfoldedForPrint) fold.open = false;
});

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

for (const button of document.querySelectorAll(".copy")) button.hidden = false;
document.addEventListener("click", (event) => {
  if (event.target.matches(".copy")) copy(event.target);
  // A link to where the reader already is changes no address, but should still lead there.
  if (event.target.closest("a")?.href === location.href) followAddress();
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.closest?.("input, select")) return;
  const search = (event.target.closest?.(".run") ?? document).querySelector(".findings [name=text]");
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
