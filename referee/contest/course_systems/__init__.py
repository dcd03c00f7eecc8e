"""What is particular to each course system: its roster, its download, and its import of grades."""
