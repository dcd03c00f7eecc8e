import json

import pytest

from referee.contest.results.verify import verify_file


@pytest.fixture
def verify(tmp_path):
    def verify(lines):
        (tmp_path / "export").write_text("".join(json.dumps(line) + "\n" for line in lines))
        return verify_file(tmp_path / "export", lambda *_: None)

    return verify
