//! The bot's own part: which move to make.

/// A card, as 4 * rank + suit, and the count after it is played.
pub struct Move {
    pub card: u8,
    pub count: i64,
}

/// Returns the index of one of `moves`, which is never empty.
/// bot.proto says what else a batch holds: the hand, the lives and the events.
pub fn choose(moves: &[Move]) -> usize {
    (0..moves.len())
        .max_by_key(|&index| (moves[index].count, moves[index].card))
        .unwrap()
}
