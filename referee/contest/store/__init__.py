"""The database: its tables, its queries and its migrations, on SQLite and on PostgreSQL."""
