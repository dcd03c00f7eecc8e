"use strict";

// The presenter's view: the places from last to first, with the highlights before the top two.
(() => {
  const ROWS = 10;
  const data = document.getElementById("show");
  if (!data) return;
  const { places, highlights } = JSON.parse(data.textContent);
  const [stage, previous, next, ending] = ["stage", "previous", "next", "ending"].map((id) => document.getElementById(id));
  const opening = stage.firstElementChild;
  let at = 0;
  let viewer = null;

  const slide = (title, ...children) => box("slide", make("h1", {}, title), ...children);
  const named = ({ name, owner }) => box("who", make("b", {}, name), " ", make("small", {}, owner));
  const rating = ({ elo, high }) => box("elo", `${Math.round(elo)} `, make("small", {}, `±${Math.round(high - elo)}`));
  const doubt = ({ rank_low: low, rank_high: high }) => (low === high ? "" : `true place ${low} to ${high}`);

  // The places from `start` on, of which those before `firstShown` are still blank.
  function board(start, firstShown) {
    const rows = places.slice(start, start + ROWS).map((place, index) => {
      const isShown = start + index >= firstShown;
      const cells = isShown ? [named(place), make("small", { className: "wide" }, doubt(place)), rating(place)] : [];
      const className = !isShown ? "blank" : start + index === firstShown && !start ? "newest" : "";
      return make("li", { className }, box("rank", `${place.rank}`), ...cells);
    });
    const title = start ? `Places ${start + 1} to ${start + rows.length}` : `The best ${rows.length}`;
    return slide(title, make("ol", { className: "board" }, ...rows));
  }

  // In the order of their names, which gives nothing away.
  function finalists() {
    const [one, other] = places.slice(0, 2).sort((a, b) => a.name.localeCompare(b.name));
    return slide("Two are left", box("spotlight", named(one), make("small", {}, "against"), named(other)));
  }

  function highlight({ title, text, turn, replay }) {
    const container = box("");
    const heading = box("heading", make("h1", {}, title), make("p", {}, text));
    viewer = showReplay(container, replay, { heading, isPresenting: true });
    viewer.goTo({ turn });
    viewer.play();
    return container;
  }

  function podium(title, place, className) {
    return slide(title, box(`spotlight ${className}`, named(place), rating(place), make("small", {}, doubt(place))));
  }

  const slides = [() => opening];
  for (let start = ROWS * Math.floor((places.length - 1) / ROWS); start > 0; start -= ROWS) slides.push(() => board(start, start));
  for (let first = Math.min(places.length, ROWS) - 1; first > 1; first -= 1) slides.push(() => board(0, first));
  slides.push(
    finalists,
    ...highlights.map((each) => () => highlight(each)),
    () => podium("Second place", places[1], ""),
    () => podium("The winner", places[0], "champion"),
    () => board(0, 0),
  );

  function show(index) {
    viewer?.stop();
    viewer = null;
    at = Math.min(Math.max(index, 0), slides.length - 1);
    stage.replaceChildren(slides[at]());
    previous.disabled = at === 0;
    next.disabled = at === slides.length - 1;
    ending.hidden = !next.disabled;
    // A reload comes back to this slide.
    history.replaceState(null, "", `#${at}`);
  }

  // A presenter's clicker sends PageDown and PageUp.
  const steps = { ArrowRight: 1, PageDown: 1, " ": 1, ArrowLeft: -1, PageUp: -1 };
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    const isTaken = key === " " ? target.matches("button, select") : key.startsWith("Arrow") && target.matches("select, input");
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || isTaken) return;
    if (key in steps) show(at + steps[key]);
    else if (key === "p") viewer?.togglePlay();
    else return;
    event.preventDefault();
  });
  previous.addEventListener("click", () => show(at - 1));
  next.addEventListener("click", () => show(at + 1));
  const fullScreen = document.getElementById("fullscreen");
  fullScreen.hidden = !document.fullscreenEnabled;
  fullScreen.addEventListener("click", () => {
    toggleFullScreen(document.documentElement);
    next.focus();
  });
  show(Number.parseInt(location.hash.slice(1), 10) || 0);
})();
