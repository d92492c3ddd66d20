// Saves each answer as it is given, retries until the server has it, and shows the server's clock.
"use strict";

const form = document.getElementById("attempt");
const questions = new Map([...form.querySelectorAll("[data-position]")].map((q) => [q.dataset.position, q]));
const trouble = document.getElementById("trouble");
const page = form.dataset.page;
const deadline = Number(form.dataset.deadline);
const GRACE = 5000;
const storageKey = `unsaved answers ${form.dataset.attempt}`;

// Choices that the server has yet to acknowledge, by position. They outlast a reload.
const unsaved = new Map(JSON.parse(sessionStorage.getItem(storageKey) ?? "[]").filter(([p]) => questions.has(p)));
const sinceSent = performance.now() - (performance.getEntriesByType("navigation")[0]?.responseStart ?? 0);
let offset = Number(form.dataset.now) + Math.round(sinceSent) - Date.now();
let sending = null, refused = false, leaving = false;

const serverTime = () => Date.now() + offset;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const storeUnsaved = () => sessionStorage.setItem(storageKey, JSON.stringify([...unsaved]));
const tick = (position, option) => (questions.get(position).querySelectorAll("input")[option].checked = true);

function say(position, text, failed = false) {
  const status = questions.get(position).querySelector(".saved");
  if (status.textContent !== text) status.textContent = text;
  status.classList.toggle("failed", failed);
}

function warn(text, href, label) {
  trouble.hidden = !text;
  if (trouble.firstChild?.textContent === text) return;
  trouble.replaceChildren(text);
  if (href) trouble.append(" ", Object.assign(document.createElement("a"), { href, textContent: label }));
}

function stop(text, href, label) {
  refused = true;
  for (const control of [...questions.values(), ...form.querySelectorAll("button")]) control.disabled = true;
  warn(text, href, label);
}

// One try. False means that the server was not reached, or could not answer.
async function send(position, choice) {
  const body = new URLSearchParams({ position, ...choice, csrfmiddlewaretoken: form.csrfmiddlewaretoken.value });
  const abort = new AbortController();
  setTimeout(() => abort.abort(), 8000);
  let reply;
  try {
    const response = await fetch(form.dataset.save, { method: "POST", body, signal: abort.signal });
    if (response.redirected || response.status === 403) {
      say(position, "Not saved", true);
      stop("You have been signed out, so this answer is not saved yet.", page, "Sign in again");
      return true;
    }
    reply = await response.json();
  } catch {
    return false;
  }
  if (reply.now) offset = reply.now - Date.now();
  if (unsaved.get(position) !== choice) return true;
  unsaved.delete(position);
  storeUnsaved();
  if (reply.refused) {
    for (const lost of [position, ...unsaved.keys()]) say(lost, "Not saved", true);
    stop(reply.refused, page, "Continue");
  } else {
    tick(position, reply.option);
    say(position, "Saved");
  }
  return true;
}

async function sendAll() {
  for (let failures = 0; unsaved.size && !refused; ) {
    if (await send(...unsaved.entries().next().value)) continue;
    for (const position of unsaved.keys()) say(position, "Not saved yet. Trying again…", true);
    warn("No connection. Keep this page open and carry on: your answers are sent as soon as it is back.");
    // The random part keeps a whole hall from retrying in step.
    await pause(Math.min(500 * 2 ** failures++, 2500) * (0.5 + Math.random()));
  }
  if (!refused) warn("");
}

const flush = () => (sending ??= sendAll().finally(() => (sending = null)));

form.addEventListener("change", (event) => {
  const { position } = event.target.closest("[data-position]").dataset;
  unsaved.set(position, { option: event.target.value, at: serverTime() });
  storeUnsaved();
  say(position, "Saving…");
  flush();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const blank = [...questions.values()].filter((question) => !question.querySelector(":checked")).length;
  if (leaving || (blank && !confirm(`You have left ${blank} unanswered. Hand in anyway?`))) return;
  leaving = true;
  await flush();
  if (refused) return;
  // The answers are saved already. Sending them again could undo a later choice on another device.
  for (const question of questions.values()) question.disabled = true;
  form.submit();
});

async function runClock() {
  const time = document.getElementById("time"), warning = document.getElementById("time-warning");
  for (let left; (left = Math.ceil((deadline - serverTime()) / 1000)) > 0; await pause(250)) {
    time.textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")} left`;
    time.classList.toggle("short", left <= 60);
    if (left <= 60 && !warning.textContent) warning.textContent = "Less than a minute is left.";
  }
  time.textContent = warning.textContent = "Time is up";
  for (const question of questions.values()) question.disabled = true;
  await flush();
  await pause(deadline + GRACE - serverTime() + 500 + Math.random() * 1500);
  if (!refused) location.replace(page);
}

for (const [position, question] of questions) if (question.querySelector(":checked")) say(position, "Saved");
for (const [position, { option }] of unsaved) {
  tick(position, option);
  say(position, "Saving…");
}
addEventListener("beforeunload", (event) => unsaved.size && !refused && event.preventDefault());
addEventListener("pageshow", (event) => event.persisted && location.reload());
flush();
runClock();
