// The countdown, and pages that keep themselves up to date. Everything else works without scripts.
const byId = (id) => document.getElementById(id);
const header = document.querySelector("header");
const seen = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, textOf(part)]));
const draftsKey = header.dataset.signIn + location.pathname;
const PATIENCE_MS = 8000;
let clock = { ...byId("clock").dataset, loaded: Date.now() };
let refreshed = Date.now();
let isRefreshing = false;

// Tokens differ with every load, and are no reason to redraw.
function textOf(part) {
  return part.outerHTML.replace(/name="(csrf_token|once)" value="[^"]*"/g, "");
}

// The server says how long is left, so a wrong clock on this computer does not matter.
function secondsLeft() {
  return clock.seconds - (Date.now() - clock.loaded) / 1000;
}

function showClock() {
  const left = Math.max(0, Math.ceil(secondsLeft()));
  const pad = (number) => String(Math.floor(number)).padStart(2, "0");
  const hours = Math.floor(left / 3600);
  const time = hours >= 48 ? `${Math.floor(hours / 24)} days ${hours % 24} h` : `${hours}:${pad((left / 60) % 60)}:${pad(left % 60)}`;
  const words = { upcoming: `Starts in ${time}`, ready: `Open for ${time}`, running: left ? `${time} left` : "Finished", practice: "Practice" };
  const text = clock.phase ? `${clock.of ? `${clock.of}: ` : ""}${words[clock.phase] ?? "Finished"}` : "";
  if (byId("clock").textContent !== text) byId("clock").textContent = text;
  byId("clock").classList.toggle("soon", clock.phase === "running" && left < 300);
}

function markOwnRow() {
  for (const name of document.querySelectorAll(".board tbody tr:not(.landmark) th")) {
    name.parentElement.classList.toggle("own", name.textContent === byId("me")?.dataset.name);
  }
}

// What the reader has done in a part carries over: typing, opened details, sorting and focus.
function swap(old, part) {
  const all = (root, selector) => [...root.querySelectorAll(selector)];
  const keyOf = (e) => [e.tagName, e.name, e.getAttribute("href"), e.form?.getAttribute("action"), e.textContent].join();
  const within = (root) => [root, ...all(root, "a, button, summary, textarea, input")];
  const twin = (element) => within(part).find((other) => keyOf(other) === keyOf(element));
  const focused = old.contains(document.activeElement) && document.activeElement;
  const sorted = old.querySelector("[aria-sort]");
  const scrolled = all(old, ".scroll, .board-frame").map((frame) => frame.scrollLeft);
  for (const area of all(old, "textarea")) {
    const other = twin(area);
    if (other) other.value = area.value;
  }
  for (const summary of all(old, "details[open] > summary")) twin(summary)?.parentElement.setAttribute("open", "");
  old.replaceWith(part);
  const heading = sorted && twin(sorted.firstElementChild);
  for (let n = 0; n < 2 && heading && heading.parentElement.ariaSort !== sorted.ariaSort; n++) heading.click();
  all(part, ".scroll, .board-frame").forEach((frame, at) => (frame.scrollLeft = scrolled[at] ?? 0));
  const again = focused && twin(focused);
  if (again) again.focus({ preventScroll: true });
  if (again?.tagName === "TEXTAREA") again.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  if (part.dataset.say && (part.id === "board" || part.dataset.say !== old.dataset.say)) return part.dataset.say;
}

async function refresh() {
  const address = document.querySelector("main").dataset.refresh ? location.href : header.dataset.frame;
  isRefreshing = true;
  try {
    const reply = await fetch(address, { headers: { "Featdojo-Refresh": "1" }, signal: AbortSignal.timeout(PATIENCE_MS) });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    byId("offline").hidden = reply.status < 500;
    if (reply.status >= 500) return;
    // Somebody else has signed in, or this page may no longer be seen.
    if (page.querySelector("header").dataset.signIn !== header.dataset.signIn) return location.assign("/");
    if (!reply.ok && address === location.href) return location.reload();
    clock = { ...page.getElementById("clock").dataset, loaded: Date.now() };
    const news = [];
    for (const part of page.querySelectorAll("[data-live]")) {
      if (seen.get(part.id) === textOf(part) || !byId(part.id)) continue;
      seen.set(part.id, textOf(part));
      news.push(swap(byId(part.id), part));
    }
    if (news.some(Boolean)) byId("spoken").textContent = news.filter(Boolean).join(" ");
    markOwnRow();
  } catch {
    byId("offline").hidden = false;
  } finally {
    isRefreshing = false;
    refreshed = Date.now();
  }
}

function tick() {
  showClock();
  const isEager = document.querySelector("[data-waiting]") || secondsLeft() <= 0;
  const every = isEager ? 2 : Math.min(Number(document.querySelector("main").dataset.refresh ?? 10), 30);
  const follows = header.dataset.signIn || document.querySelector("main").dataset.refresh;
  if (follows && !isRefreshing && !document.hidden && Date.now() - refreshed >= 1000 * every) refresh();
}

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) return event.preventDefault();
  // What was typed into the page's other forms comes back with the page.
  const drafts = [...document.querySelectorAll("textarea")].filter((area) => area.form !== event.target && area.value !== area.defaultValue);
  sessionStorage[draftsKey] = JSON.stringify(drafts.map((area) => [area.name, area.value]));
});
for (const [name, text] of JSON.parse(sessionStorage[draftsKey] ?? "[]")) {
  for (const area of document.getElementsByName(name)) area.value = text;
}
sessionStorage.clear();
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.most) return;
  const isLarge = target.files[0]?.size > target.dataset.most;
  target.setCustomValidity(isLarge ? `That is larger than ${target.dataset.most / 2 ** 20} MiB. Clear a notebook's outputs first.` : "");
  target.reportValidity();
});
for (const zone of document.querySelectorAll("[data-zone]")) zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
for (const event of ["focus", "visibilitychange"]) addEventListener(event, () => (refreshed = 0));
setInterval(tick, 250);
tick();
markOwnRow();
