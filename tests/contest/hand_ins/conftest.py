import pytest

from referee.contest.dispatch import run_tournament
from referee.service.submit_all import submit_all
from tests.support.bots import write_files, zip_of
from tests.support.games import create
from tests.support.uploads import checks_that_end


@pytest.fixture
def hand_in(local, tmp_path, monkeypatch):
    """Enters a download with these files. Every check passes: the test of a term has real ones."""
    monkeypatch.setattr(run_tournament, "wait_for_checks", checks_that_end(local))
    create(local)

    def hand_in(files, as_zip=False, retry=False, zone=None, pack=zip_of):
        path = write_files(tmp_path, {"all.zip": pack(files)}) / "all.zip"
        path = path if as_zip else write_files(tmp_path / "download", files)
        return submit_all(local, "cup", path, retry, lambda *_: None, zone)

    return hand_in
