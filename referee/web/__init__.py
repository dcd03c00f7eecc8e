"""The site and its API: a thin face over the use cases."""
