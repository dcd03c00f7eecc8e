"use strict";

// The speed carries over from one highlight to the next.
let replaySpeed = 1;

// Fills the container with a replay and its controls. When presenting, the charts stop at the
// frame that is shown, so that they do not give the end away.
function showReplay(container, replay, { heading, isPresenting = false, onMove = () => {} }) {
  const STEP_MS = 800;
  const PAUSE_MS = 2000;
  const SPEEDS = [0.5, 1, 2, 4];
  // From this cost on, the better move is named.
  const COSTLY = 0.01;

  const names = replay.seats;
  const frames = framesOf(replay);
  const last = frames.length - 1;
  const reviews = new Map(replay.review?.map((each) => [each.turn, each]));
  const notes = new Map(replay.notes?.map((each) => [each.turn, each.text]));
  const printed = new Map(replay.printed?.map((each) => [each.turn, each.text]));
  const state = { at: 0, seat: replay.seen_by ?? null, timer: null };

  const sees = (seat) => state.seat === null || state.seat === seat;
  // A seat's review, notes and prints tell of its hand, so they are hidden along with it.
  const isSeenTurn = (frame) => ["play", "forfeit"].includes(frame.kind) && sees(frame.seat);
  const reviewOf = (frame) => (isSeenTurn(frame) ? reviews.get(frame.turn) : undefined);
  const isCostly = (frame) => reviewOf(frame)?.cost >= COSTLY;

  // By frame and seat. In one seat's view there is only its own, from what it knew.
  function chancesByFrame() {
    let chances = names.map((_, seat) => (sees(seat) ? 1 / names.length : null));
    return frames.map((frame, at) => {
      const review = reviewOf(frame);
      if (review) chances = state.seat === null ? review.chances : chances.with(state.seat, review.own_chance);
      const isDecided = at === last && replay.winner !== null;
      return chances.map((chance, seat) => {
        if (chance === null) return null;
        return isDecided ? Number(seat === replay.winner) : frame.lives[seat] && chance;
      });
    });
  }

  function caption(frame) {
    const name = names[frame.seat];
    if (frame.kind === "round") return `Round ${frame.round}. ${name} deals.${frame.note}`;
    if (frame.kind === "forfeit") return `${name} forfeits: ${frame.reason}.`;
    if (frame.kind === "bust") {
      return `${name} is stuck at ${frame.count}, and ${frame.lives[frame.seat] ? "loses a life" : "is out"}.`;
    }
    const draws = frame.drawn && sees(frame.seat) ? `, and draws ${prettyCard(frame.drawn)}` : "";
    return `${name} plays ${prettyCard(frame.pile.at(-1))} for ${frame.count}${draws}.${frame.note}`;
  }

  function advice(frame) {
    if (!isCostly(frame)) return "";
    const { best, cost, situation } = reviewOf(frame);
    const points = (100 * cost).toFixed(1);
    return `It ${situation}, which costs ${points} points of winning chance. Best was ${prettyCard(best.card)} for ${best.count}.`;
  }

  const bySeat = (values, show) => names.map((name, seat) => `${name} ${show(values[seat])}`).join(", ");
  const signed = (number) => (number > 0 ? `+${number}` : `${number}`);

  function outcome() {
    const coins = replay.coins ? ` Coins: ${bySeat(replay.coins, signed)}.` : "";
    return (replay.winner === null ? "Nobody wins." : `${names[replay.winner]} wins.`) + coins;
  }

  function luck() {
    if (!replay.luck || state.seat !== null) return "";
    const each = bySeat(replay.luck, (gain) => `${signed(Math.round(100 * gain))}%`);
    return `Luck, which is the chance to win that each gained from its own cards: ${each}.`;
  }

  function charts(chances) {
    const shown = isPresenting ? frames.slice(0, state.at + 1) : frames;
    const marksAt = (isMarked, mark) => shown.flatMap((frame, at) => (isMarked(frame) ? [{ at, ...mark(frame, at) }] : []));
    const common = { frames, cursor: state.at, onPick: jump };
    const { limit } = replay.rules;
    const lowest = frames.reduce((least, frame) => Math.min(least, frame.count), 0);
    const count = gameChart({
      ...common,
      title: "The count, with a red line at each lost life",
      ticks: [lowest, Math.round((lowest + limit) / 2), limit].map((value) => [value, `${value}`]),
      lines: [{ className: "count-line", values: shown.map((frame) => frame.count) }],
      marks: marksAt((frame) => frame.lost, () => ({ className: "loss" })),
    });
    if (!replay.review) return [count];
    const whose = state.seat === null ? "Chance to win" : "Its chance to win from what it saw";
    const chance = gameChart({
      ...common,
      title: `${whose}, with a dot at each costly move`,
      ticks: [[0, "0%"], [0.5, "50%"], [1, "100%"]],
      lines: [...names.keys()].filter(sees).map((seat) => ({
        className: seatColour(seat),
        values: shown.map((_, at) => chances[at][seat]),
      })),
      marks: marksAt(isCostly, ({ seat }, at) => ({ className: `costly ${seatColour(seat)}`, value: chances[at][seat] })),
    });
    return [chance, count];
  }

  function jumpToNext(isWanted) {
    const at = frames.findIndex((frame, index) => index > state.at && isWanted(frame));
    jump(at < 0 ? last : at);
  }

  const actions = {
    Start: () => jump(0),
    Back: () => jump(state.at - 1),
    Play: () => (state.timer ? jump(state.at) : play()),
    Step: () => jump(state.at + 1),
    "Next bust": () => jumpToNext((frame) => frame.lost),
    ...(replay.review && { "Next costly move": () => jumpToNext(isCostly) }),
    End: () => jump(last),
  };
  const keys = { Home: "Start", ArrowLeft: "Back", " ": "Play", ArrowRight: "Step", b: "Next bust", c: "Next costly move", End: "End" };
  const buttons = Object.fromEntries(
    Object.entries(actions).map(([label, onclick]) => [label, make("button", { onclick }, label)]),
  );
  const felt = box(`felt${names.length <= 4 ? " two-sided" : ""}${names.length > 4 || replay.rules.hand_size > 4 ? " crowded" : ""}`);
  felt.style.setProperty("--seats-across", Math.ceil(names.length / 2));
  felt.style.setProperty("--hand", Math.max(replay.rules.hand_size, 3));
  const words = Object.fromEntries(["caption", "result", "advice", "luck", "own-note", "printed"].map((className) => [className, make("p", { className })]));
  const turnLink = make(isPresenting ? "span" : "a", { className: "turn", title: "A link to this turn" });
  const slider = make("input", { type: "range", min: 0, max: last, ariaLabel: "Position in the game" });
  const views = names.map((name, seat) => make("option", { value: seat }, `What ${name} saw`));
  const chooser = make("select", { ariaLabel: "Whose view", disabled: "seen_by" in replay }, make("option", { value: "" }, "All hands"), ...views);
  const speed = make("select", { ariaLabel: "Speed" }, ...SPEEDS.map((each) => make("option", { value: each }, `${each}× speed`)));
  const fullScreen = make("button", { onclick: () => toggleFullScreen(container), hidden: !document.fullscreenEnabled }, "Full screen");
  const timeline = box("timeline");

  function draw() {
    const frame = frames[state.at];
    const chances = chancesByFrame();
    const better = isCostly(frame) && reviewOf(frame).best.card;
    const isOver = state.at === last;
    felt.replaceChildren(...tableRows(replay, frame, { sees, better, chances: chances[state.at], winner: isOver && replay.winner }));
    words.caption.textContent = caption(frame);
    words.result.textContent = isOver ? outcome() : "";
    words.advice.textContent = advice(frame);
    words.luck.textContent = isOver ? luck() : "";
    words["own-note"].textContent = isSeenTurn(frame) && notes.has(frame.turn) ? `Its note: ${notes.get(frame.turn)}` : "";
    words.printed.textContent = isSeenTurn(frame) && printed.has(frame.turn) ? `It printed:\n${printed.get(frame.turn)}` : "";
    timeline.replaceChildren(...charts(chances));
    slider.value = state.at;
    chooser.value = state.seat ?? "";
    speed.value = replaySpeed;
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

  function goTo({ turn, then, seat }) {
    const first = frames.findIndex((frame) => frame.turn >= (turn || 0));
    state.seat = replay.seen_by ?? (seat in names ? seat : null);
    jump(first < 0 ? last : first + (then || 0));
  }

  function jump(at, isPlaying = false) {
    clearTimeout(state.timer);
    state.at = Math.min(Math.max(at, 0), last);
    const frame = frames[state.at];
    const wait = (frame.lost || isCostly(frame) ? PAUSE_MS : STEP_MS) / replaySpeed;
    state.timer = isPlaying && state.at < last ? setTimeout(play, wait) : null;
    draw();
    onMove(address());
  }

  const play = () => jump(state.at === last ? 0 : state.at + 1, true);

  function switchView(seat) {
    state.seat = replay.seen_by ?? (seat in names ? seat : null);
    jump(state.at);
  }

  function onKey(event) {
    const { key, target } = event;
    const isTaken = target.matches("select") || (key === " " && target.matches("button"));
    if (event.ctrlKey || event.metaKey || event.altKey || isTaken) return;
    if (key === "v") switchView((state.seat ?? -1) + 1);
    else if (keys[key] in actions) actions[keys[key]]();
    else return;
    event.preventDefault();
  }

  chooser.addEventListener("change", () => switchView(Number.parseInt(chooser.value, 10)));
  speed.addEventListener("change", () => (replaySpeed = Number(speed.value)));
  slider.addEventListener("input", () => jump(Number(slider.value)));
  const controls = isPresenting ? [buttons.Play, speed, slider, turnLink] : [...Object.values(buttons), speed, slider, turnLink, chooser, fullScreen];
  container.classList.add("viewer");
  container.replaceChildren(
    heading,
    box("table", felt),
    make("div", { className: "words", ariaLive: "polite" }, ...Object.values(words)),
    box("controls", ...controls),
    timeline,
  );
  return { goTo, onKey, play, togglePlay: actions.Play, stop: () => clearTimeout(state.timer) };
}

// The page of one game, whose address follows the turn.
function showPageOfReplay(replay) {
  const keys = "Keys: ← → step, space plays, B next bust, C next costly move, V whose view.";
  const heading = box("heading", make("h1", {}, `Game ${replay.id} `, make("small", {}, replay.rules.name)), make("small", { className: "wide" }, keys));
  let timer = null;

  // Browsers refuse to have the address changed many times a second.
  function onMove(address) {
    clearTimeout(timer);
    timer = setTimeout(() => history.replaceState(null, "", `#${address}`), 200);
  }

  const viewer = showReplay(document.getElementById("viewer"), replay, { heading, onMove });

  function followAddress() {
    const asked = [...new URLSearchParams(location.hash.slice(1))];
    viewer.goTo(Object.fromEntries(asked.map(([key, value]) => [key, Number.parseInt(value, 10)])));
  }

  addEventListener("keydown", viewer.onKey);
  addEventListener("hashchange", followAddress);
  followAddress();
}

if (document.getElementById("replay")) showPageOfReplay(JSON.parse(document.getElementById("replay").textContent));
