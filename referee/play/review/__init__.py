"""Game review: what each move cost, in the opinion of the reference player."""
