"""The languages that the arena builds and runs from source. Each is one `Language`."""
