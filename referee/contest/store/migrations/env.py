"""Alembic runs this, inside the transaction that `schema.upgrade` was given."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], transactional_ddl=True, render_as_batch=True
)
context.run_migrations()
