"""The two networks of a table, the reference player and the luck model, and how they are fitted."""
