"""What a player's mail program and calendar make of all that they were sent."""

from collections import defaultdict
from email import message_from_string, policy

from icalendar import Calendar


class Inboxes:
    def __init__(self, account):
        self.kinds, self.texts = defaultdict(list), defaultdict(list)
        self._entries = defaultdict(dict)
        self._account = account
        account.emulators.interceptors.append(self._deliver)

    def calendar(self, player):
        """The starts of the entries that stand."""
        return sorted(start for _, start in self._entries[player].values() if start)

    def _deliver(self, call, perform):
        reply = perform()
        if (
            call.operation == "SendEmail"
            and (kind := call.json["EmailTags"][0]["Value"].split("-")[0]) != "control"
        ):
            message = message_from_string(self._account.sent_mail()[-1].raw_data, policy=policy.default)
            player = message["To"].split("@")[0]
            self.kinds[player].append(kind)
            self.texts[player].append(message.get_body("plain").get_content())
            for attachment in message.iter_attachments():
                self._import(
                    player, Calendar.from_ical(attachment.get_content()), attachment.get_param("method")
                )
        return reply

    def _import(self, player, calendar, method):
        """By RFC 5546: only a higher sequence changes or withdraws an entry."""
        assert calendar["METHOD"] == method
        assert method == "PUBLISH" or len(calendar.events) == 1, "A CANCEL may hold only one UID."
        for event in calendar.events:
            assert event["ORGANIZER"].startswith("mailto:")
            if event.sequence > self._entries[player].get(event.uid, (-1, None))[0]:
                self._entries[player][event.uid] = (
                    event.sequence,
                    event.start if method == "PUBLISH" else None,
                )
