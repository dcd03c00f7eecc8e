"""Reading a course system's download: which files are whose bot."""
