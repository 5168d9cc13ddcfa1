"""The mail that a weekend calls for, beyond its roster's."""

from chalicelib.tournament.finals.weekend import Weekend
from chalicelib.tournament.roster.mail_due import News


def news_of_weekend(weekend: Weekend | None) -> set[News]:
    if weekend is None or weekend.delay is None:
        return set()
    since, until = weekend.delay.since, weekend.delay.until
    if until == weekend.scheduled_at(weekend.next_number or 1):
        return set()  # A whole weekend later, which the roster tells of.
    kind, occasion = ("start", until) if until else ("hold", since)
    return {News(kind, player, occasion.isoformat()) for player in weekend.still_in}
