// Small comforts for every page. Each is switched on by a data- attribute.
"use strict";

function dress(root) {
  // The content security policy forbids style attributes, but allows a script to set the same.
  for (const element of root.querySelectorAll("[data-style]")) element.style.cssText = element.dataset.style;
  for (const time of root.querySelectorAll("time[datetime]")) {
    const moment = new Date(time.dateTime), today = new Date();
    const day = moment.toDateString() === today.toDateString() ? {} : { day: "numeric", month: "short" };
    const year = moment.getFullYear() === today.getFullYear() ? {} : { year: "numeric" };
    time.textContent = moment.toLocaleString([], { ...day, ...year, hour: "numeric", minute: "2-digit" });
  }
}

async function fragment(url, options) {
  const response = await fetch(url, { redirect: "error", signal: AbortSignal.timeout(10000), ...options });
  if (!response.ok) throw new Error(response.statusText);
  return response.text();
}

function fill(element, html) {
  const focused = element.contains(document.activeElement) && document.activeElement.id;
  element.innerHTML = html;
  dress(element);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

function keepFresh(element) {
  let shown;
  const warning = Object.assign(document.createElement("p"), { className: "note warning", role: "alert" });
  warning.textContent = "No contact with the server, so these figures may be old. Still trying.";
  setTimeout(async function refresh() {
    if (!document.hidden) {
      try {
        const html = await fragment(element.dataset.live);
        if (html !== shown) fill(element, (shown = html));
        warning.remove();
      } catch {
        if (!warning.isConnected) element.before(warning);
      }
    }
    setTimeout(refresh, 2000);
  }, 2000);
}

function previewWhileTyping(form) {
  let timer;
  form.addEventListener("input", () => {
    clearTimeout(timer);
    const mine = (timer = setTimeout(async () => {
      const request = { method: "POST", body: new FormData(form), headers: { Preview: "1" } };
      const html = await fragment(location.href, request).catch(() => null);
      if (html && mine === timer) fill(document.getElementById(form.dataset.preview), html);
    }, 350));
  });
}

const actions = {
  confirm(question, event) {
    if (!confirm(question)) event.preventDefault();
  },
  print: () => print(),
  async copy(id, event) {
    const source = document.getElementById(id);
    source.select();
    // The clipboard is out of reach over plain HTTP; the text is then left selected.
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(source.value);
    event.target.textContent = "Copied";
  },
  download(id) {
    const source = document.getElementById(id);
    const href = URL.createObjectURL(new Blob([source.value], { type: "text/csv" }));
    Object.assign(document.createElement("a"), { href, download: source.name }).click();
  },
  tickAll(name) {
    for (const box of document.getElementsByName(name)) box.checked = true;
  },
};

document.addEventListener("click", (event) => {
  for (const [name, value] of Object.entries(event.target.closest("button")?.dataset ?? {})) {
    actions[name]?.(value, event);
  }
});
dress(document);
document.querySelectorAll("[data-live]").forEach(keepFresh);
document.querySelectorAll("[data-preview]").forEach(previewWhileTyping);
