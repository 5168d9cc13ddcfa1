"""Outages of one service or address, while everything else runs."""

from contextlib import contextmanager
from datetime import timedelta

from chalicelib.local.loopback import HttpReply

MINUTE = timedelta(minutes=1)


@contextmanager
def failing(account, matches, code="InternalFailure", status=400):
    """AWS refuses each call that `matches`. A status of 400 keeps boto3 from sleeping between tries."""

    def refuse(call, perform):
        if not matches(call):
            return perform()
        return HttpReply(status, {"x-amzn-errortype": code}, f'{{"__type": "{code}"}}'.encode())

    account.emulators.interceptors.append(refuse)
    try:
        yield
    finally:
        account.emulators.interceptors.remove(refuse)


def mail_to(*players):
    """Matches SES's calls for these players, or with none named every call."""
    addresses = {f"{player}@example.com" for player in players}
    return lambda call: (
        call.operation == "SendEmail"
        and (not players or call.json["Destination"]["ToAddresses"][0] in addresses)
    )


@contextmanager
def unreachable(system, address):
    """The probe finds nothing at that public address."""
    reach = system.reach

    def broken(url):
        if url.partition("://")[2].startswith(address.partition("://")[2]):
            raise ConnectionRefusedError
        return reach(url)

    system.reach = broken
    try:
        yield
    finally:
        system.reach = reach
