"""Playing and judging games: all that an author or a worker needs. It has no database."""
