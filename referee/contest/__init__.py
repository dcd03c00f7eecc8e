"""The use cases, in one package for each noun, with the database and the queue of jobs."""
