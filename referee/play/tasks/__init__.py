"""A block or a check as a task, which any machine can do without the database."""
