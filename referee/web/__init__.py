"""The site and its API: a thin layer over the service."""
