"use strict";

// The server answers 202 for as long as it is working a page out.
async function reloadWhenReady(pause) {
  const response = await fetch(location.href, { method: "HEAD" }).catch(() => null);
  if (response && response.status !== 202) location.reload();
  else setTimeout(reloadWhenReady, pause, Math.min(pause * 1.15, 2000));
}

if (document.querySelector("[data-until-ready]")) setTimeout(reloadWhenReady, 60, 60);
for (const form of document.querySelectorAll("[data-send-on-change]")) {
  form.addEventListener("change", (event) => event.target.type !== "search" && form.requestSubmit());
}
