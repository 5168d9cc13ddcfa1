"""What a stage sets reaches the mail itself."""

import pytest

from chalicelib.tournament.emails.service import deliver
from tests.support.roster_week import Week, at, inbox, text_of


def invitation(account, **settings):
    account.system.settings = account.system.settings.model_copy(update=settings)
    deliver(Week(account, 1).wake(at("mon", 10), mail=False).system)
    [message] = inbox(account)
    return message


@pytest.mark.parametrize("name", ["Whist, the Masters", "Вист Мастерс"])
def test_a_mail_has_the_stages_sender_reply_address_and_link(account, name):
    link = "https://game.example/app?to=masters"
    message = invitation(account, mail_from_name=name, mail_reply_to="help@game.example", app_link=link)
    [sender] = message["From"].addresses
    assert (sender.display_name, sender.addr_spec) == (name, "masters@example.com")
    assert message["Reply-To"] == "help@game.example"
    assert link in text_of(message)
    assert f'href="{link}"' in message.get_body("html").get_content()


def test_by_default_a_mail_has_a_bare_sender_and_opens_the_web_client(account):
    message = invitation(account)
    assert (message["From"], message["Reply-To"]) == ("masters@example.com", None)
    assert f"{account.system.settings.web_url}/#/masters" in text_of(message)
