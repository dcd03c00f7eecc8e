// A bot for 99. The arena sends it lines on standard input, and it answers each line like
//
//     moves KH 99 4S 88 9D 88
//
// with one of those pairs: a card, and the count after it. This one takes the highest count.
// Other lines tell it the rules, its hand and what was played. The manual's page
// "The line protocol" lists them. To see a value, print it with console.error.
const { createInterface } = require("node:readline");

function choose(moves) {
  return moves.reduce((best, move) => (move.count > best.count ? move : best));
}

createInterface({ input: process.stdin }).on("line", (line) => {
  if (!line.startsWith("moves ")) return;

  const words = line.split(" ");
  const moves = [];
  for (let i = 1; i < words.length; i += 2) {
    moves.push({ card: words[i], count: Number(words[i + 1]) });
  }
  const move = choose(moves);
  console.log(`${move.card} ${move.count}`);
});
