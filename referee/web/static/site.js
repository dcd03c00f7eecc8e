"use strict";

const REFRESH_MS = 3000;

// Keeps the part of the page marked "live" current, by fetching the page again.
async function refresh(live, shown) {
  try {
    const response = document.hidden ? null : await fetch(location.href);
    if (response?.ok) {
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const fresh = page.getElementById("live");
      if (fresh && fresh.innerHTML !== shown) {
        shown = fresh.innerHTML;
        live.replaceChildren(...fresh.childNodes);
      }
    }
  } catch {
    // The server is restarting. What is on the page stays until it is back.
  }
  setTimeout(refresh, REFRESH_MS, live, shown);
}

async function copy(button) {
  const command = button.previousElementSibling;
  getSelection().selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
  } catch {
    // Browsers offer the clipboard only over https and on localhost.
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

const live = document.getElementById("live");
if (live) setTimeout(refresh, REFRESH_MS, live, live.innerHTML);
for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", () => copy(button));
}
