/** What every page does in the browser: the drawer, the search and the views. It acts on the attributes that `page.ts` lists. */

export const PAGE_SCRIPT = `
const all = (selector) => [...document.querySelectorAll(selector)];
const drawer = document.getElementById("drawer");
let opener;
function openDrawer(button) {
  opener?.setAttribute("aria-expanded", "false");
  opener = button;
  opener?.setAttribute("aria-expanded", "true");
  drawer.hidden = !button;
  for (const panel of all("[data-panel]")) panel.hidden = panel.dataset.panel !== button?.dataset.opens;
  drawer.scrollTop = 0;
}
function choose(button, byKeyboard) {
  openDrawer(button);
  history.replaceState(null, "", button?.id ? "#" + button.id : location.pathname + location.search);
  if (button && byKeyboard) document.getElementById("close").focus({ preventScroll: true });
}
function closeDrawer() {
  if (drawer.contains(document.activeElement)) opener?.focus();
  openDrawer();
}
function showView(name) {
  const buttons = all("button[data-view]");
  const chosen = (buttons.find((button) => button.dataset.view === name) ?? buttons[0])?.dataset.view;
  for (const button of buttons) button.setAttribute("aria-pressed", button.dataset.view === chosen);
  for (const view of all("[data-view-of]")) view.hidden = view.dataset.viewOf !== chosen;
  for (const strip of all("[data-scroll-end]")) strip.scrollLeft = strip.scrollWidth;
  openDrawer();
  search();
}
function search() {
  const box = document.getElementById("search");
  if (!box) return;
  const words = box.value.toLowerCase().split(/\\s+/).filter(Boolean);
  const rows = all("[data-searchable]");
  const states = new Set(rows.map((row) => row.dataset.searchable));
  const matches = (row, word) => states.has(word) && row.dataset.searchable ? row.dataset.searchable === word : row.textContent.toLowerCase().includes(word);
  for (const row of rows) row.hidden = !words.every((word) => matches(row, word));
  const here = rows.filter((row) => !row.closest("[data-view-of]")?.hidden && !drawer.contains(row));
  document.getElementById("found").textContent = words.length ? here.filter((row) => !row.hidden).length + " of " + here.length + " match" : "";
  const hits = (part) => part.querySelectorAll("[data-searchable]:not([hidden])").length;
  for (const group of all("[data-search-group]")) group.hidden = words.length > 0 && !hits(group);
  for (const button of all("button[data-view]")) {
    const count = hits(document.querySelector('[data-view-of="' + button.dataset.view + '"]'));
    if (words.length && count && button.getAttribute("aria-pressed") !== "true") document.getElementById("found").append("; " + count + " in " + button.textContent);
  }
}
function follow() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target) return;
  const view = target.closest("[data-view-of]");
  if (view?.hidden) showView(view.dataset.viewOf);
  target.hidden = false;
  if (target.matches("details")) target.open = true;
  if (target.dataset.opens) openDrawer(target);
  else if (innerWidth <= 896) openDrawer();
  target.scrollIntoView({ block: "nearest" });
}
addEventListener("click", ({ target, detail }) => {
  const button = target.closest("button");
  if (button?.id === "close") closeDrawer();
  else if (button?.dataset.opens) choose(button === opener ? undefined : button, detail === 0);
  else if (button?.dataset.view) {
    const box = document.getElementById("search");
    if (box && !document.querySelector('[data-view-of="' + button.dataset.view + '"] [data-searchable]:not([hidden])')) box.value = "";
    showView(button.dataset.view);
    history.replaceState(null, "", "?view=" + button.dataset.view);
  }
});
addEventListener("keydown", ({ key }) => key === "Escape" && closeDrawer());
addEventListener("input", search);
addEventListener("hashchange", follow);
showView(new URLSearchParams(location.search).get("view"));
if (innerWidth > 896) openDrawer(document.querySelector("[data-open-first]") ?? undefined);
follow();
`;
