// A bot for 99. The arena sends it lines on standard input, and it answers each line like
//
//     moves KH 99 4S 88 9D 88
//
// with one of those pairs: a card, and the count after it. This one takes the highest count.
// Other lines tell it the rules, its hand and what was played. The manual's page
// "The line protocol" lists them. To see a value, print it with std::cerr.
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

struct Move {
    std::string card;
    int count;
};

Move choose(const std::vector<Move>& moves) {
    Move best = moves[0];
    for (const Move& move : moves) {
        if (move.count > best.count) best = move;
    }
    return best;
}

int main() {
    std::ios::sync_with_stdio(false);  // This makes reading several times as quick.
    std::string line;
    while (std::getline(std::cin, line)) {
        if (line.substr(0, 6) != "moves ") continue;

        std::istringstream words(line.substr(6));
        std::vector<Move> moves;
        for (Move move; words >> move.card >> move.count;) moves.push_back(move);
        Move move = choose(moves);
        // std::endl flushes. With "\n", the answer could wait in a buffer.
        std::cout << move.card << ' ' << move.count << std::endl;
    }
}
