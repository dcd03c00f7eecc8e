from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from referee.play.sandbox.frames import BadFrame, Deframer
from referee.play.sandbox.relay import HEADER, HeadAndTail


@given(st.lists(st.tuples(st.integers(0, 255), st.binary(max_size=40))), st.integers(1, 30))
def test_frames_come_out_whole_however_the_stream_is_cut(frames, size):
    stream = b"".join(HEADER.pack(kind, len(payload)) + payload for kind, payload in frames)
    deframer = Deframer()
    pieces = (stream[start : start + size] for start in range(0, len(stream), size))
    assert [frame for piece in pieces for frame in deframer.feed(piece)] == frames


@given(st.lists(st.binary(max_size=30) | st.integers(0, 40).map(lambda n: HEADER.pack(1, n))))
def test_noise_is_refused_or_never_piles_up(pieces):
    deframer = Deframer(most=20)
    with suppress(BadFrame):
        for piece in pieces:
            assert all(len(payload) <= 20 for _, payload in deframer.feed(piece))
            assert len(deframer._buffer) < HEADER.size + 20


@given(st.lists(st.binary(max_size=30)))
def test_a_log_keeps_its_head_and_tail_and_counts_the_rest(pieces):
    log, whole = HeadAndTail(20), b"".join(pieces)
    for piece in pieces:
        log.write(piece)
    head, skipped, tail = log.take()
    assert (head, tail) == (whole[:10], whole[10:][-10:])
    assert len(head) + skipped + len(tail) == len(whole)
