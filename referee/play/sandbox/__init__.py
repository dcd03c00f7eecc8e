"""Start a bot, reach it, stop it, and say how it died."""
