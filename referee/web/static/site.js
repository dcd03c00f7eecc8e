"use strict";

const REFRESH_MS = 3000;
const FOCUSABLE = "a, button, [tabindex]";

// Keeps the part of the page marked "live" current, by fetching the page again.
async function refresh(live, shown) {
  try {
    const response = document.hidden ? null : await fetch(location.href);
    // A report that was being made has failed, or the reader may no longer see this.
    if (response?.status >= 400 && response.status <= 500) return location.reload();
    if (response?.ok) {
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      // The parser takes this for a browser with no scripts.
      for (const fallback of page.querySelectorAll("noscript")) fallback.remove();
      const fresh = page.getElementById("live");
      if (!fresh && "reload" in live.dataset) return location.reload();
      if (fresh && fresh.innerHTML !== shown) {
        shown = fresh.innerHTML;
        replaceContent(live, fresh);
      }
      if (fresh && "finished" in fresh.dataset) return;
    }
  } catch {
    // The server is restarting. What is on the page stays until it is back.
  }
  setTimeout(refresh, REFRESH_MS, live, shown);
}

// The reader keeps their focus, and how far they have scrolled each table.
function replaceContent(live, fresh) {
  const all = (selector) => [...live.querySelectorAll(selector)];
  const focused = all(FOCUSABLE).indexOf(document.activeElement);
  const offsets = all(".scroll").map((each) => each.scrollLeft);
  live.replaceChildren(...fresh.childNodes);
  all(FOCUSABLE)[focused]?.focus({ preventScroll: true });
  all(".scroll").forEach((each, index) => (each.scrollLeft = offsets[index] ?? 0));
  showLocalTimes(live);
}

function showLocalTimes(part) {
  const options = { day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short" };
  const toMinute = new Intl.DateTimeFormat(undefined, options);
  const toSecond = new Intl.DateTimeFormat(undefined, { ...options, second: "2-digit" });
  for (const time of part.querySelectorAll("time")) {
    time.textContent = ("seconds" in time.dataset ? toSecond : toMinute).format(new Date(time.dateTime));
  }
}

// Show a form's deadline, which the server wrote in UTC, in the reader's own zone.
function useLocalZone(zone) {
  const input = zone.form.elements.deadline;
  zone.defaultValue = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (!input.defaultValue) return;
  const stored = new Date(`${input.defaultValue}Z`);
  input.defaultValue = new Date(stored - 60_000 * stored.getTimezoneOffset()).toISOString().slice(0, 16);
  // If it is not edited, it goes back in UTC, since its local time may be one that comes twice.
  zone.form.addEventListener("formdata", ({ formData }) => {
    const isEdited = [input, zone].some((each) => each.value !== each.defaultValue);
    if (!isEdited) formData.set(input.name, stored.toISOString());
  });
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
if (live && !("finished" in live.dataset)) setTimeout(refresh, REFRESH_MS / 2, live, live.innerHTML);
showLocalTimes(document);
document.querySelectorAll('input[name="zone"][data-stored]').forEach(useLocalZone);
addEventListener("click", ({ target }) => target.matches("[data-copy]") && copy(target));
