"""What every use case needs: the open arena, the caller, and look-ups by name."""
