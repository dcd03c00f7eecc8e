"""What is checked or played next, where it runs, and what a failure means."""
