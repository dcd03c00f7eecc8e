"""From an upload, through its check, to an entry in a tournament."""
