from datetime import timedelta

import pytest
from botocore.exceptions import ReadTimeoutError

from chalicelib.core.errors import NotFound
from chalicelib.core.unit_of_work import transact
from chalicelib.tournament.outbox import mail, ses_events
from chalicelib.tournament.outbox.sending import send_owed
from chalicelib.tournament.outbox.ses import Message
from tests.support.roster_week import aws_error, inbox

MINUTE = timedelta(minutes=1)
ID = mail.mail_id("hello", 3, "p1")
one_emulator = pytest.mark.parametrize("dynamodb", ["ministack"])


class Post:
    """One mail is owed to p1. `faults` are what SES does to the next calls."""

    def __init__(self, account):
        self.account, self.system = account, account.system
        self.faults, self.calls, self.address = [], [], "p1@example.com"
        account.emulators.interceptors.append(self._ses)
        self.owe("p1")

    def owe(self, player):
        self.system.store.write(mail.owe_mail("hello", 3, player, self.system.now()))

    def send(self, after=timedelta()):
        self.account.clock.move_to(self.system.now() + after)
        send_owed(self.system, lambda _: Message(self.address, "Привет", "text ș", "<p>html</p>"))
        return len(self.account.sent_mail())

    def report(self, kind, **more):
        detail = {"eventType": kind, "mail": {"tags": {"mail_id": [ID]}}, **more}
        ses_events.from_ses_event(self.system, {"source": "aws.ses", "detail": detail})

    @property
    def troubles(self):
        return [(each.state, each.problem) for each in mail.troubled(self.system)]

    def _ses(self, call, perform):
        if call.operation != "SendEmail":
            return perform()
        self.calls.append(call.json)
        fault = self.faults.pop(0) if self.faults else None
        if isinstance(fault, str):
            return aws_error(fault)
        reply = perform()
        if fault:
            raise fault
        return reply


@pytest.fixture
def post(account):
    return Post(account)


def test_a_mail_owed_twice_is_sent_once(post):
    assert post.send() == 1
    post.owe("p1")
    assert post.send() == 1
    assert mail.queued(post.system) == []


@one_emulator
def test_ses_gets_seven_bit_mime_with_its_charset_tag_and_configuration_set(post):
    post.address = "p1@straße.example"
    post.send()
    [call], [message] = post.calls, inbox(post.account)
    assert call["Destination"]["ToAddresses"] == ["p1@xn--strae-oqa.example"]
    assert call["EmailTags"] == [{"Name": "mail_id", "Value": ID}]
    assert call["ConfigurationSetName"] == post.system.settings.mail_configuration_set
    assert post.account.sent_mail()[0].raw_data.isascii()
    assert (message["Subject"], message.get_body("plain").get_content_charset()) == ("Привет", "utf-8")


@one_emulator
def test_only_one_plain_address_is_given_to_ses(post):
    post.address = "a@x.example\nBcc: b@x.example"
    post.send()
    assert post.calls == []
    assert [failed.problem for failed in mail.troubled(post.system)] == ["BadAddress"]


@one_emulator
@pytest.mark.parametrize(
    "code",
    [
        "LimitExceededException",
        "SendingPausedException",
        "AccountSuspendedException",
        "MailFromDomainNotVerifiedException",
    ],
)
def test_a_passing_refusal_is_retried_and_shown_if_it_lasts(post, code):
    post.faults = [code] * 2
    assert (post.send(), post.troubles) == (0, [])
    assert (post.send(15 * MINUTE), post.troubles) == (0, [("owed", code)])
    assert (post.send(MINUTE), post.troubles) == (1, [])


@one_emulator
def test_the_sandbox_s_rate_only_slows_a_run(post):
    post.faults = ["TooManyRequestsException"] * 2
    assert post.send() == 1


@one_emulator
@pytest.mark.parametrize("code", ["MessageRejected", "BadRequestException"])
def test_a_final_refusal_is_shown_without_the_address_until_it_is_resent(post, code):
    post.faults = [code]
    assert (post.send(), post.send(10 * MINUTE), post.troubles) == (0, 0, [("failed", code)])
    assert "@" not in mail.troubled(post.system)[0].model_dump_json()
    assert transact(post.system, mail.resend, ID) == transact(post.system, mail.resend, ID)
    assert (post.send(), post.troubles) == (1, [])
    with pytest.raises(NotFound):
        transact(post.system, mail.resend, "no-such-mail")


@one_emulator
def test_an_out_of_office_reply_is_no_bounce_but_a_servers_refusal_is(post):
    post.send()
    general, recipient = (
        {"bounceType": "Transient", "bounceSubType": "General"},
        {"emailAddress": post.address},
    )
    post.report("Bounce", bounce=general | {"bouncedRecipients": [recipient]})
    assert (mail.load_mail(post.system, ID).state, post.troubles) == ("sent", [])
    refused = recipient | {
        "action": "failed",
        "status": "4.4.7",
        "diagnosticCode": "smtp; 554 Message expired",
    }
    post.report("Bounce", bounce=general | {"bouncedRecipients": [refused]})
    assert post.troubles == [("bounced", "Bounce")]


def test_a_bounce_is_shown_for_three_days(post):
    post.send()
    for kind in ("Bounce", "Send", "Bounce", "Open"):
        post.report(kind)
    assert (post.send(MINUTE), post.troubles) == (1, [("bounced", "Bounce")])
    assert (post.send(timedelta(days=3)), mail.queued(post.system)) == (1, [])


@pytest.mark.parametrize(("ses_reports", "copies"), [(True, 1), (False, 2)])
def test_a_try_whose_answer_is_lost_waits_for_ses_s_event(post, ses_reports, copies):
    post.faults = [ReadTimeoutError(endpoint_url="ses")]
    assert (post.send(), post.send(4 * MINUTE)) == (1, 1)
    if ses_reports:
        post.report("Send")
    assert (post.send(MINUTE), mail.queued(post.system)) == (copies, [])


@one_emulator
def test_a_sender_that_dies_with_the_mail_in_hand_does_not_lose_it(post):
    def die(_):
        raise SystemExit

    post.system.store.write(mail.owe_mail("start", 3, "p1", post.system.now()))
    for _ in range(2):
        with pytest.raises(SystemExit):
            send_owed(post.system, die, urgent_kinds={"start"})
    # A start time may be minutes away, so its mail waits less.
    assert (post.send(), post.send(2 * MINUTE), post.send(3 * MINUTE)) == (0, 1, 2)


@one_emulator
def test_mail_that_cannot_be_written_starves_no_other(post):
    def only_the_last(owed):
        return {"p5": Message("p5@example.com", "s", "t", "h")}[owed.player_id]

    for player in ("p2", "p3", "p4", "p5"):
        post.account.clock.move_to(post.system.now() + MINUTE)
        post.owe(player)
    assert send_owed(post.system, only_the_last) == []
    assert [sent.player_id for sent in send_owed(post.system, only_the_last)] == ["p5"]
