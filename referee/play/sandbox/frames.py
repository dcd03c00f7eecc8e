"""Split a stream into the frames that the relay and the Docker daemon write."""

from referee.play.sandbox.relay import CHUNK, HEADER


class BadFrame(Exception):
    pass


class Deframer:
    """A splitter of a stream into frames. It holds at most one unfinished frame."""

    def __init__(self, most: int = CHUNK) -> None:
        self._most = most
        self._buffer = b""

    def feed(self, data: bytes) -> list[tuple[int, bytes]]:
        """Take more bytes, and return the kind and payload of each frame that is now whole."""
        buffer = self._buffer + data
        frames = []
        start = 0
        while len(buffer) - start >= HEADER.size:
            kind, size = HEADER.unpack_from(buffer, start)
            if size > self._most:
                raise BadFrame(f"a frame of {size:,} bytes")
            end = start + HEADER.size + size
            if end > len(buffer):
                break
            frames.append((kind, buffer[end - size : end]))
            start = end
        self._buffer = buffer[start:]
        return frames
