"""Finding out who is calling: sessions, tokens, mailed links and invitations."""
