"""Users, their teams and tokens, and the rosters that list them."""
