"""What deserves an organiser's look: copied code, copied play, and games thrown to a friend."""
