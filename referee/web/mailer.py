"""Sending mail: links to log in with at once, and whatever waits in the arena's outbox."""

import logging
import smtplib
import ssl
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parseaddr
from urllib.parse import unquote, urlsplit

from referee.common.addresses import is_loopback
from referee.common.errors import ArenaError, InputError
from referee.common.text import clean_email
from referee.contest.core.reports import OutgoingMail
from referee.service.local import LocalService

_PORTS = {"smtp": 587, "smtps": 465, "smtp+plain": 25}
_TIMEOUT_SECONDS = 20
_OUTBOX_SECONDS = 2
_LINKS_AT_ONCE = 4
_log = logging.getLogger(__name__)


class Mailer:
    def __init__(self, url: str, sender: str, site_url: str) -> None:
        """`site_url` is where links lead. It never comes from a request, which anyone can write."""
        try:
            self._url = urlsplit(url)
            self._port = self._url.port or _PORTS[self._url.scheme]
        except (ValueError, KeyError):
            raise _bad_url() from None
        if self._url.scheme not in _PORTS or not self._url.hostname:
            raise _bad_url()
        try:
            self._domain = clean_email(parseaddr(sender)[1]).rpartition("@")[2]
        except InputError:
            raise InputError(
                f"ARENA_MAIL_FROM must look like arena@example.org, not {sender!r:.80}."
            ) from None
        self._sender, self.site_url = sender, site_url
        # Its own threads, so that a slow mail server holds up no page.
        self._threads = ThreadPoolExecutor(_LINKS_AT_ONCE)

    def send_later(self, address: str, subject: str, write: Callable[[], str | None]) -> None:
        """Have `write` make a text, and mail it if there is one. The caller waits for neither."""

        def send() -> None:
            with _logging_failure():
                if text := write():
                    with self._connection() as server:
                        server.send_message(self._message(address, subject, text))

        self._threads.submit(send)

    @contextmanager
    def emptying_outbox(self, service: LocalService) -> Iterator[None]:
        """Send the arena's queued mail while the block lasts."""
        stop = threading.Event()

        def keep_sending() -> None:
            while not stop.wait(_OUTBOX_SECONDS):
                self.empty_outbox(service, stop.is_set)

        thread = threading.Thread(target=keep_sending, daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            self._threads.shutdown(wait=False, cancel_futures=True)
            thread.join(_OUTBOX_SECONDS)

    def empty_outbox(self, service: LocalService, should_stop: Callable[[], bool] = bool) -> None:
        """Send the mail that is due. What fails for now is handed out again later."""
        with _logging_failure():
            while not should_stop() and (mails := service.take_mails()):
                with self._connection() as server:
                    for mail in mails:
                        if self._is_done_with(server, mail):
                            service.finish_mail(mail.id)

    def _is_done_with(self, server: smtplib.SMTP, mail: OutgoingMail) -> bool:
        """Send a queued mail. Say whether it is gone, or else can never be sent."""
        text = (
            f"{mail.text}\n\n{self.site_url}{mail.path}\n\n"
            f"-- \nTo choose which mail you get: {self.site_url}/account\n"
        )
        try:
            server.send_message(self._message(mail.address, mail.subject, text))
        except smtplib.SMTPRecipientsRefused as error:
            codes = [code for code, _ in error.recipients.values()]
            _log.warning("The mail server refused an address, with the code %s.", codes[0])
            return codes[0] >= 500
        except (InputError, smtplib.SMTPNotSupportedError):
            _log.warning("A user's email is no address that the mail server takes.")
        return True

    def _message(self, address: str, subject: str, text: str) -> EmailMessage:
        message = EmailMessage()
        message["From"], message["To"] = self._sender, clean_email(address)
        message["Subject"] = " ".join(subject.split())
        message["Date"], message["Message-ID"] = formatdate(), make_msgid(domain=self._domain)
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(text, cte="quoted-printable")
        return message

    @contextmanager
    def _connection(self) -> Iterator[smtplib.SMTP]:
        url, host, tls = self._url, self._url.hostname or "", ssl.create_default_context
        with (
            smtplib.SMTP_SSL(
                host, self._port, self._domain, timeout=_TIMEOUT_SECONDS, context=tls()
            )
            if url.scheme == "smtps"
            else smtplib.SMTP(host, self._port, self._domain, timeout=_TIMEOUT_SECONDS)
        ) as server:
            # A link logs in whoever reads it, so it crosses no network in the clear by default.
            if url.scheme == "smtp" and not is_loopback(host):
                server.starttls(context=tls())
            if url.username:
                server.login(unquote(url.username), unquote(url.password or ""))
            yield server


def _bad_url() -> InputError:
    # It may hold a password, so it is not repeated.
    return InputError(
        "ARENA_SMTP_URL must look like smtp://USER:PASSWORD@mail.example.org:587. It can also "
        "start with smtps:// or smtp+plain://. A password must be percent-encoded, as / is by %2F."
    )


@contextmanager
def _logging_failure() -> Iterator[None]:
    try:
        yield
    except (OSError, ArenaError) as error:
        _log.error("Mail could not be sent: %s", error)
    except Exception:
        _log.exception("Mail could not be sent.")
