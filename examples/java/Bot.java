// A bot for 99. The arena sends it lines on standard input, and it answers each line like
//
//     moves KH 99 4S 88 9D 88
//
// with one of those pairs: a card, and the count after it. This one takes the highest count.
// Other lines tell it the rules, its hand and what was played. The manual's page
// "The line protocol" lists them. To see a value, print it with System.err.println.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;

public class Bot {
    record Move(String card, int count) {}

    static Move choose(List<Move> moves) {
        Move best = moves.get(0);
        for (Move move : moves) {
            if (move.count() > best.count()) best = move;
        }
        return best;
    }

    public static void main(String[] args) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            if (!words[0].equals("moves")) continue;

            List<Move> moves = new ArrayList<>();
            for (int i = 1; i < words.length; i += 2) {
                moves.add(new Move(words[i], Integer.parseInt(words[i + 1])));
            }
            Move move = choose(moves);
            System.out.println(move.card() + " " + move.count());
        }
    }
}
