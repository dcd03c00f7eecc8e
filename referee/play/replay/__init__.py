"""What happened in a game: stored, exported, checked and told."""
