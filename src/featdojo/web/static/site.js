// The countdown, and pages that keep themselves up to date. Everything else works without scripts.
const byId = (id) => document.getElementById(id);
const seen = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, textOf(part)]));
let loaded = Date.now();

// Tokens differ with every load, and are no reason to redraw.
function textOf(part) {
  return part.outerHTML.replace(/name="csrf_token" value="[^"]*"/g, "");
}

// The server says how long is left, so a wrong clock on this computer does not matter.
function secondsUntil(what) {
  return byId("clock").dataset[what] - (Date.now() - loaded) / 1000;
}

function showClock() {
  const [start, end] = [secondsUntil("start"), secondsUntil("end")];
  const left = Math.ceil(start > 0 ? start : end);
  const pad = (number) => String(Math.floor(number)).padStart(2, "0");
  const time = `${Math.floor(left / 3600)}:${pad((left / 60) % 60)}:${pad(left % 60)}`;
  byId("clock").textContent = start > 0 ? `Starts in ${time}` : end > 0 ? `${time} left` : "Finished";
  byId("clock").classList.toggle("soon", start <= 0 && end > 0 && end < 300);
}

function markOwnRow() {
  for (const name of document.querySelectorAll(".board tbody tr:not(.landmark) th")) {
    name.parentElement.classList.toggle("own", name.textContent === byId("me").dataset.name);
  }
}

async function refresh() {
  try {
    const reply = await fetch(location.href);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (reply.redirected) return location.reload();
    for (const part of page.querySelectorAll("[data-live]")) {
      if (seen.get(part.id) === textOf(part)) continue;
      seen.set(part.id, textOf(part));
      byId(part.id)?.replaceWith(part);
      if (part.id === "clock") loaded = Date.now();
    }
    byId("offline").hidden = reply.ok;
  } catch {
    byId("offline").hidden = false;
  }
  showClock();
  markOwnRow();
  planRefresh();
}

function planRefresh(waited = 0) {
  const usual = Number(document.querySelector("main").dataset.refresh);
  if (!usual) return;
  const hasJustStarted = byId("clock").dataset.start > 0 && secondsUntil("start") <= 0;
  const every = document.querySelector("[data-waiting]") || hasJustStarted ? 2 : usual;
  if (waited >= every && !document.hidden) refresh();
  else setTimeout(planRefresh, 1000, waited + 1);
}

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
showClock();
setInterval(showClock, 250);
markOwnRow();
planRefresh();
