import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena_sdk._text import NotText, decode_text

WESTERN = ["Zoë", "José Núñez", "Šárka", "O’Neil", "€5", "Ann", "*.log", "**/*.[ch]", "six==1.16"]
OTHERS = ["李明", "Łukasz Żółć", "Иван", "🙂", "محمد", "Nguyễn"]


def files(words):
    lines = st.lists(st.sampled_from(words), min_size=1, max_size=3)
    return st.builds(
        lambda start, rest: start + "\n".join(rest), st.sampled_from(["# ", "name\n"]), lines
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@given(text=files(WESTERN + OTHERS))
def test_a_short_file_in_unicode_is_read_as_it_was_written(encoding, text):
    assert decode_text(text.replace("\n", "\r\n").encode(encoding)) == text


@given(files(WESTERN))
def test_a_short_file_in_windows_1252_is_read_as_it_was_written(text):
    assert decode_text(text.encode("cp1252")) == text


@pytest.mark.parametrize(
    ("comment", "encoding"), [("これは、設定。", "shift_jis"), ("Źle", "cp1250")]
)
def test_a_comment_in_another_encoding_does_no_harm(comment, encoding):
    assert decode_text(f"# {comment}\nsix\n".encode(encoding)).endswith("\nsix\n")


def test_what_is_not_text_is_refused():
    with pytest.raises(NotText, match="Save it as UTF-8"):
        decode_text(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0")
