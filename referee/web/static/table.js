"use strict";

const SUITS = { C: "♣", D: "♦", H: "♥", S: "♠" };
const SEAT_COLOURS = 6;
const prettyCard = (card) => card.slice(0, -1) + SUITS[card.at(-1)];
const seatColour = (seat) => `colour${seat % SEAT_COLOURS}`;

// The card table in one frame, as its three rows.
//   sees(seat): whether that hand is face up
//   chances: by seat, a number or null
//   better: the card that the seat should have played, if any
function tableRows(replay, frame, { sees, chances, better, winner }) {
  const { rules, seats: names } = replay;

  function cardFace(card) {
    if (!card) return make("span", { className: "card back", role: "img", ariaLabel: "A hidden card" });
    const className = `card${"DH".includes(card.at(-1)) ? " red" : ""}${card === better ? " better" : ""}`;
    return make("span", { className }, make("b", {}, card.slice(0, -1)), SUITS[card.at(-1)]);
  }

  function seatBox(name, seat) {
    const lives = frame.lives[seat];
    const hearts = rules.lives > 6 ? `♥ ${lives}` : "♥".repeat(lives) + "♡".repeat(rules.lives - lives);
    const element = box(
      "seat",
      make("div", { className: "name", title: name }, name),
      make("div", { className: "lives", role: "img", ariaLabel: `Lives: ${lives}` }, hearts),
      box("hand", ...frame.hands[seat].map((card) => cardFace(sees(seat) ? card : null))),
    );
    if (replay.review) {
      const text = chances[seat] === null ? "" : `${Math.round(100 * chances[seat])}% to win`;
      element.append(box(`chance ${seatColour(seat)}`, text));
    }
    element.dataset.seat = seat;
    const acts = frame.kind !== "round" && frame.seat === seat;
    element.classList.toggle("acting", acts && !frame.lost);
    element.classList.toggle("stuck", acts && frame.lost);
    element.classList.toggle("out", !lives && !acts);
    element.classList.toggle("winner", winner === seat);
    return element;
  }

  const labelled = (label, ...children) => box("spot", box("thing", ...children), label);
  const arrow = frame.direction > 0 ? ["clockwise", "↻"] : ["anticlockwise", "↺"];
  const middle = box(
    "middle",
    labelled(`stock ${frame.stock}`, frame.stock ? cardFace(null) : box("card gap")),
    labelled("pile", box("pile", ...(frame.pile.length ? frame.pile.map(cardFace) : [box("card gap")]))),
    labelled("count", box(frame.count > rules.limit - 10 ? "count high" : "count", String(frame.count))),
    labelled(arrow[0], box("direction", arrow[1])),
  );
  const seats = names.map(seatBox);
  const half = Math.ceil(seats.length / 2);
  return [box("row", ...seats.slice(0, half)), middle, box("row near-side", ...seats.slice(half))];
}
