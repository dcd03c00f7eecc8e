"use strict";

// Draws a replay. Names are only ever set as text.
(() => {
  const SUITS = { C: "♣", D: "♦", H: "♥", S: "♠" };
  const SVG = "http://www.w3.org/2000/svg";
  const STEP_MS = 800;
  const BUST_MS = 2000;

  const replay = JSON.parse(document.getElementById("replay").textContent);
  const names = replay.seats;
  const frames = framesOf(replay);
  const last = frames.length - 1;
  const state = { at: 0, seat: replay.seen_by ?? null, timer: null };

  function make(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  function shape(tag, attributes) {
    const element = document.createElementNS(SVG, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  }

  const box = (className, ...children) => make("div", { className }, ...children);
  const pretty = (card) => card.slice(0, -1) + SUITS[card.at(-1)];
  const sees = (seat) => state.seat === null || state.seat === seat;

  function cardFace(card) {
    if (!card) return make("span", { className: "card back", role: "img", ariaLabel: "A hidden card" });
    const className = "DH".includes(card.at(-1)) ? "card red" : "card";
    return make("span", { className }, make("b", {}, card.slice(0, -1)), SUITS[card.at(-1)]);
  }

  function seatBox(frame, seat) {
    const lives = frame.lives[seat];
    const most = replay.rules.lives;
    const hearts = most > 6 ? `♥ ${lives}` : "♥".repeat(lives) + "♡".repeat(most - lives);
    const element = box(
      "seat",
      make("div", { className: "name", title: names[seat] }, names[seat]),
      box("hand", ...frame.hands[seat].map((card) => cardFace(sees(seat) ? card : null))),
      make("div", { className: "lives", role: "img", ariaLabel: `Lives: ${lives}` }, hearts),
    );
    element.dataset.seat = seat;
    const acts = frame.kind !== "round" && frame.seat === seat;
    element.classList.toggle("acting", acts && !frame.lost);
    element.classList.toggle("stuck", acts && frame.lost);
    element.classList.toggle("out", !lives && !acts);
    element.classList.toggle("winner", state.at === last && replay.winner === seat);
    return element;
  }

  function middle(frame) {
    const labelled = (label, ...children) => box("spot", box("thing", ...children), label);
    const limit = replay.rules.limit;
    const arrow = frame.direction > 0 ? ["clockwise", "↻"] : ["anticlockwise", "↺"];
    return box(
      "middle",
      labelled(`stock ${frame.stock}`, frame.stock ? cardFace(null) : box("card gap")),
      labelled("pile", box("pile", ...(frame.pile.length ? frame.pile.map(cardFace) : [box("card gap")]))),
      labelled("count", box(frame.count > limit - 10 ? "count high" : "count", String(frame.count))),
      labelled(arrow[0], box("direction", arrow[1])),
    );
  }

  function caption(frame) {
    const name = names[frame.seat];
    if (frame.kind === "round") return `Round ${frame.round}. ${name} deals.${frame.note}`;
    if (frame.kind === "forfeit") return `${name} forfeits: ${frame.reason}.`;
    if (frame.kind === "bust") {
      return `${name} is stuck at ${frame.count}, and ${frame.lives[frame.seat] ? "loses a life" : "is out"}.`;
    }
    const draws = frame.drawn && sees(frame.seat) ? `, and draws ${pretty(frame.drawn)}` : "";
    return `${name} plays ${pretty(frame.pile.at(-1))} for ${frame.count}${draws}.${frame.note}`;
  }

  function outcome() {
    const each = (values, show) => names.map((name, seat) => `${name} ${show(values[seat])}`).join(", ");
    const signed = (number) => (number > 0 ? `+${number}` : `${number}`);
    const parts = [replay.winner === null ? "Nobody wins." : `${names[replay.winner]} wins.`];
    if (replay.coins) parts.push(`Coins: ${each(replay.coins, signed)}.`);
    if (replay.luck && state.seat === null) {
      parts.push(`Luck of the cards: ${each(replay.luck, (luck) => `${signed(Math.round(100 * luck))}%`)}.`);
    }
    return parts.join(" ");
  }

  function countChart() {
    const low = frames.reduce((least, frame) => Math.min(least, frame.count), 0);
    const y = (count) => 4 + (92 * (replay.rules.limit - count)) / (replay.rules.limit - low);
    const upright = (x, className) => shape("line", { x1: x, x2: x, y1: 0, y2: 100, class: className });
    const viewBox = `0 0 ${last || 1} 100`;
    const chart = shape("svg", { viewBox, preserveAspectRatio: "none", role: "img", class: "chart" });
    chart.setAttribute("aria-label", "The count through the game");
    const points = frames.map((frame, index) => `${index},${y(frame.count)}`).join(" ");
    const cursor = upright(0, "cursor");
    chart.append(
      shape("polygon", { points: `0,100 ${points} ${last},100` }),
      shape("line", { x1: 0, x2: last, y1: 4, y2: 4, class: "limit" }),
      ...frames.flatMap((frame, index) => (frame.lost ? [upright(index, "loss")] : [])),
      shape("polyline", { points }),
      cursor,
    );
    chart.addEventListener("click", ({ clientX }) => {
      const { left, width } = chart.getBoundingClientRect();
      jump(Math.round((last * (clientX - left)) / width));
    });
    return [chart, cursor];
  }

  const nextLoss = () => frames.findIndex((frame, index) => index > state.at && frame.lost);
  const actions = {
    Start: () => jump(0),
    Back: () => jump(state.at - 1),
    Play: () => (state.timer ? jump(state.at) : play()),
    Step: () => jump(state.at + 1),
    "Next bust": () => jump(nextLoss() < 0 ? last : nextLoss()),
    End: () => jump(last),
  };
  const keys = { Home: "Start", ArrowLeft: "Back", " ": "Play", ArrowRight: "Step", b: "Next bust", End: "End" };
  const buttons = Object.fromEntries(
    Object.entries(actions).map(([label, onclick]) => [label, make("button", { onclick }, label)]),
  );
  const felt = box(names.length > 4 || replay.rules.hand_size > 4 ? "felt crowded" : "felt");
  const told = make("p", { className: "caption", ariaLive: "polite" });
  const result = make("p", { className: "result" });
  const turnLink = make("a", { className: "turn", title: "A link to this turn" });
  const slider = make("input", { type: "range", min: 0, max: last, ariaLabel: "Position in the game" });
  const views = names.map((name, seat) => make("option", { value: seat }, `What ${name} saw`));
  const chooser = make("select", { ariaLabel: "Whose view", disabled: "seen_by" in replay });
  const [chart, cursor] = countChart();

  function draw() {
    const frame = frames[state.at];
    const seats = names.map((_, seat) => seatBox(frame, seat));
    const half = Math.ceil(seats.length / 2);
    felt.replaceChildren(box("row", ...seats.slice(0, half)), middle(frame), box("row near-side", ...seats.slice(half)));
    told.textContent = caption(frame);
    result.textContent = state.at === last ? outcome() : "";
    slider.value = state.at;
    chooser.value = state.seat ?? "";
    cursor.setAttribute("transform", `translate(${state.at})`);
    buttons.Play.textContent = state.timer ? "Pause" : "Play";
    turnLink.textContent = `Turn ${frame.turn} of ${frames[last].turn}`;
    turnLink.href = `#${address()}`;
  }

  // Busts and deals come between two turns, so `then` counts on from the turn's own frame.
  function address() {
    const { turn } = frames[state.at];
    const then = state.at - frames.findIndex((frame) => frame.turn === turn);
    return new URLSearchParams({ turn, ...(then && { then }), ...(state.seat !== null && { seat: state.seat }) });
  }

  function followAddress() {
    const asked = new URLSearchParams(location.hash.slice(1));
    const number = (key) => Number.parseInt(asked.get(key), 10);
    const first = frames.findIndex((frame) => frame.turn >= (number("turn") || 0));
    state.seat = replay.seen_by ?? (number("seat") in names ? number("seat") : null);
    jump(first < 0 ? last : first + (number("then") || 0));
  }

  let addressTimer = null;
  function jump(at) {
    clearTimeout(state.timer);
    Object.assign(state, { at: Math.min(Math.max(at, 0), last), timer: null });
    draw();
    // Browsers refuse to have the address changed many times a second.
    clearTimeout(addressTimer);
    addressTimer = setTimeout(() => history.replaceState(null, "", `#${address()}`), 200);
  }

  function play() {
    jump(state.at === last ? 0 : state.at + 1);
    if (state.at < last) state.timer = setTimeout(play, frames[state.at].lost ? BUST_MS : STEP_MS);
    draw();
  }

  function switchView(seat) {
    state.seat = replay.seen_by ?? (seat in names ? seat : null);
    jump(state.at);
  }

  function onKey(event) {
    const { key, target } = event;
    const isTaken = target === chooser || (key === " " && target.matches("button"));
    if (event.ctrlKey || event.metaKey || event.altKey || isTaken) return;
    if (key === "v") switchView((state.seat ?? -1) + 1);
    else if (key in keys) actions[keys[key]]();
    else return;
    event.preventDefault();
  }

  chooser.append(make("option", { value: "" }, "All hands"), ...views);
  chooser.addEventListener("change", () => switchView(Number.parseInt(chooser.value, 10)));
  slider.addEventListener("input", () => jump(Number(slider.value)));
  addEventListener("keydown", onKey);
  addEventListener("hashchange", followAddress);
  document.getElementById("viewer").replaceChildren(
    make("h1", {}, `Game ${replay.id} `, make("small", {}, replay.rules.name)),
    felt,
    box("words", told, result),
    box("controls", ...Object.values(buttons), box("spacer"), turnLink, chooser),
    box("timeline", chart, slider),
    make("p", { className: "muted" }, `The chart is the count, up to the limit of ${replay.rules.limit}, with each bust in red. `,
      make("span", { className: "wide" }, "Keys: ← → step, space plays, B next bust, V whose view, Home, End.")),
  );
  followAddress();
})();
