"""A bot as its author hands it in: files, manifest and requirements."""
