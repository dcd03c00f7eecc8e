"""What a course needs around its matches: hand-ins, corrections and grades."""
