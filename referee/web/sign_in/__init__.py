"""The ways to log in to the site, and a visitor's own account."""
