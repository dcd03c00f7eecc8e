"""Announcements, mail about rejections, and the way to the mail server."""

import ssl

import pytest
from aiosmtpd.smtp import AuthResult

from referee.common.errors import InputError, NotFound
from referee.web.mailer import Mailer
from tests.support.certificates import write_certificate
from tests.support.sign_in import SENDER, MailServer
from tests.support.site import words_of
from tests.support.uploads import finish_check, upload

ADA, BOB = "ada@example.edu", "bob@example.edu"


def test_an_announcement_is_on_the_courses_pages_for_its_users_alone(site, local):
    local.create_course("law")
    outsider = local.add_user("lee", organiser=True, course="law").token
    local.announce("Older news.")
    site.visitor("boss").send_form("/t/cup/console/announcements", text="The deadline has *moved*.")

    for path in ("/c/main", "/t/cup", "/t/cup/enter"):
        assert "has <em>moved</em>" in site.visitor("ada").get(path).text
        assert not any("moved" in site.visitor(who).get(path).text for who in (None, outsider))
    assert "Older news." in words_of(site.visitor("ada").get("/"))
    with pytest.raises(NotFound):
        local.delete_announcement(2, "law")
    local.delete_announcement(2)
    assert "moved" not in site.visitor("ada").get("/t/cup").text


def test_an_announcement_is_mailed_once_to_each_who_wants_it(site, local, mail):
    local.edit_user("bob", email=BOB)
    local.create_course("law")
    local.add_user("lee", email="lee@example.edu", course="law")
    site.visitor("bob").send_form("/account/mail")
    local.announce("# Zoë wins\rBcc: eve@example.edu\n\nWell done.")

    for _ in range(2):
        site.state.mailer.empty_outbox(local)

    sent = mail.take(ADA)
    assert (sent["Subject"].startswith("[Arena 99] Zoë wins"), sent["Bcc"]) == (True, None)
    assert (sent["From"], sent.get_content_type(), mail.mails) == (SENDER, "text/plain", [])
    assert all(each in sent.get_content() for each in ("Well done.", f"{site.url}/account"))


def test_a_student_who_asks_for_it_is_mailed_when_their_bot_is_rejected(site, local, mail):
    ada = local.for_token(site.tokens["ada"])
    finish_check(local, upload(ada, "ace", "first"), "Before she asked.")
    site.visitor("ada").send_form("/account/mail", rejections="on")
    finish_check(local, upload(ada, "ace", "second"))
    finish_check(local, upload(ada, "ace", "third"), "It raised KeyError.")

    site.state.mailer.empty_outbox(local)

    sent = mail.take(ADA)
    assert (sent["Subject"], mail.mails) == ("ace was not entered in cup", [])
    assert sent.get_content().split()[:4] == [
        *["It", "raised", "KeyError."],
        f"{site.url}/t/cup/submissions/3",
    ]


def test_mail_is_tried_again_unless_it_is_refused_for_good(site, local, mail, clock):
    local.edit_user("bob", email=BOB)
    local.edit_user("boss", email="boss@example.edu")
    local.announce("News.")
    Mailer("smtp://127.0.0.1:1", SENDER, site.url).empty_outbox(local)

    for mail.refusals in ({ADA: "450 Later", BOB: "550 Nobody"}, {}, {}):
        clock.now += 600
        site.state.mailer.empty_outbox(local)

    assert [each["To"] for each in mail.mails] == ["boss@example.edu", ADA]


@pytest.mark.parametrize(
    ("scheme", "offered", "is_trusted", "is_sent"),
    [
        ("smtp", "tls_context", True, True),
        ("smtp", "tls_context", False, False),
        ("smtp", None, True, False),
        ("smtps", "ssl_context", True, True),
        ("smtps", "ssl_context", False, False),
        ("smtp+plain", None, True, True),
    ],
)
def test_mail_to_another_machine_needs_tls_that_can_be_trusted(
    local, tmp_path, monkeypatch, scheme, offered, is_trusted, is_sent
):
    def check_password(server, session, envelope, mechanism, given):
        return AuthResult(success=(given.login, given.password) == (b"me", b"a/b"))

    monkeypatch.setattr("referee.web.mailer.is_loopback", lambda host: False)
    certificate, key = write_certificate(tmp_path)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    if is_trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    local.add_user("ada", email=ADA)
    local.announce("News.")
    options = {"authenticator": check_password, "auth_require_tls": False}

    with MailServer(**options, **({offered: context} if offered else {})) as server:
        Mailer(f"{scheme}://me:a%2Fb@{server.address}", SENDER, "").empty_outbox(local)

    assert len(server.mails) == is_sent


@pytest.mark.parametrize("url", ["mail.example.org", "http://mail:25", "smtp://me:hush/@mail"])
def test_a_wrong_url_is_refused_without_its_password(url):
    with pytest.raises(InputError, match="ARENA_SMTP_URL must") as refusal:
        Mailer(url, SENDER, "")
    assert "hush" not in str(refusal.value)


def test_a_server_does_not_start_with_half_its_settings(arena):
    for name, missing in {"ARENA_SMTP_URL": "MAIL_FROM", "ARENA_OIDC_ISSUER": "CLIENT_ID"}.items():
        assert missing in arena("serve", "--port", 0, status=2, **{name: "x"}).stderr
