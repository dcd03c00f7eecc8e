"""Workers on many machines, fed by Procrastinate on PostgreSQL."""
