"""The referee of Arena 99. All of it is private: script against the `arena` command or the API."""
