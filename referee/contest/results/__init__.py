"""Standings, stored games, exports and their verification."""
