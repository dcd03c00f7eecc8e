"""Users, their tokens, and the rosters that list them."""
