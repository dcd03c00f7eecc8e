"""Tournaments: creating, changing and closing them, and their schedules of matches."""
