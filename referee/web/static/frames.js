"use strict";

// From a replay's events to the table as it stood after each deal, play, bust and forfeit.
// A card that the replay hides is null.
function framesOf(replay) {
  const { rules, seats: names } = replay;
  const deckSize = 4 * Object.keys(rules.cards).length;
  const frames = [];
  let now = { turn: 0, round: 0, lives: names.map(() => rules.lives), hands: [] };

  function begin(kind, seat, changes) {
    const hands = now.hands.map((hand) => [...hand]);
    now = { ...now, hands, lives: [...now.lives], kind, seat, drawn: null, note: "", ...changes };
    frames.push(now);
  }

  // The frame of a bust shows the hand that was stuck. What follows from it shows in the next.
  function sweep() {
    const last = frames.at(-2);
    if (last?.kind === "bust") Object.assign(now, { count: 0, pile: [] });
    if (last?.lost && !last.lives[last.seat]) now.hands[last.seat] = [];
  }

  const handlers = {
    round({ dealer }) {
      const hands = names.map(() => []);
      const table = { hands, count: 0, pile: [], stock: deckSize, direction: 1, lost: false };
      begin("round", dealer, { ...table, round: now.round + 1 });
    },
    deal({ seat, cards }) {
      now.hands[seat] = cards ? [...cards] : Array(rules.hand_size).fill(null);
      now.stock -= rules.hand_size;
      if (!now.lives[seat]) now.note += ` The dealer slips, and deals ${names[seat]} back in.`;
    },
    play({ seat, card, count }) {
      begin("play", seat, { turn: now.turn + 1, lost: false });
      sweep();
      const effect = rules.cards[card.slice(0, -1)];
      const hand = now.hands[seat];
      hand.splice(Math.max(hand.indexOf(card), 0), 1);
      Object.assign(now, { count, pile: [...now.pile.slice(-2), card] });
      if (effect.reverse) {
        now.direction = -now.direction;
        now.note += " Play turns around.";
      }
      if (effect.skip) now.note += " The next seat is skipped.";
    },
    shuffle() {
      now.pile = now.pile.slice(-1);
      now.stock = deckSize - 1 - now.hands.flat().length;
      now.note += " The pile is shuffled into a new stock.";
    },
    draw({ seat, card }) {
      now.hands[seat].push(card);
      now.stock -= 1;
      now.drawn = card;
    },
    forget() {
      now.note += " It forgets to pick up.";
    },
    bust({ seat, lives }) {
      begin("bust", seat, { lost: true });
      sweep();
      now.lives[seat] = lives;
    },
    forfeit({ seat, reason }) {
      begin("forfeit", seat, { turn: now.turn + 1, lost: true, reason });
      sweep();
      now.lives[seat] = 0;
    },
  };
  for (const event of replay.events) handlers[event.type]?.(event);
  return frames;
}
