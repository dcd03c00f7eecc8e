// A bot for 99. The arena sends it lines on standard input, and it answers each line like
//
//     moves KH 99 4S 88 9D 88
//
// with one of those pairs: a card, and the count after it. This one takes the highest count.
// Other lines tell it the rules, its hand and what was played. The manual's page
// "The line protocol" lists them. To see a value, print it with eprintln!.
use std::io::{self, BufRead};

struct Move<'a> {
    card: &'a str,
    count: i32,
}

fn choose<'a>(moves: &'a [Move]) -> &'a Move<'a> {
    let mut best = &moves[0];
    for candidate in moves {
        if candidate.count > best.count {
            best = candidate;
        }
    }
    best
}

fn main() {
    for line in io::stdin().lock().lines() {
        let line = line.unwrap();
        if !line.starts_with("moves ") {
            continue;
        }
        let words: Vec<&str> = line.split(' ').skip(1).collect();
        let moves: Vec<Move> = words
            .chunks(2)
            .map(|pair| Move { card: pair[0], count: pair[1].parse().unwrap() })
            .collect();
        let chosen = choose(&moves);
        println!("{} {}", chosen.card, chosen.count);
    }
}
