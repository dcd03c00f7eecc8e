"""Courses, each with its own users, bots and tournaments."""
