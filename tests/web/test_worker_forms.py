import base64
import re

from referee.cluster.join_file import read_join_file
from tests.support.cluster import set_address
from tests.support.site import words_of

PAGE = "/t/cup/console/workers"


def test_an_organiser_makes_and_revokes_a_join_file_in_the_console(site, local, tmp_path):
    boss = site.visitor("boss")
    assert "takes no workers from other machines" in words_of(boss.get(PAGE))
    set_address(local)

    made = boss.send_form(PAGE, name=site.markup)

    assert (made.headers["Cache-Control"], site.markup in made.text) == ("no-store", False)
    download = re.search(r'base64,([^"]+)"', made.text)[1]
    (tmp_path / "worker.json").write_bytes(base64.b64decode(download))
    file = read_join_file(tmp_path / "worker.json")
    assert (file.name, file.address) == (site.markup, "arena.example.org:8786")
    assert "invited already" in words_of(boss.send_form(PAGE, name=site.markup))
    page = boss.get(PAGE).text
    assert "base64" not in page

    revoke = re.search(r'action="([^"]+/revoke)"', page)[1]
    assert boss.send_form(revoke, confirm="yes").status_code == 303
    assert local.list_invitations().invitations == []
    assert [each.action.split()[0] for each in local.list_actions().actions[-2:]] == [
        "Invited",
        "Revoked",
    ]
