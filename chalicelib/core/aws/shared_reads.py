"""A store for what every reader asks for: an item is read once, and then taken from memory."""

from collections.abc import Collection, Iterable

from chalicelib.core.aws.store import Item, Key, Store


class SharedReads(Store):
    """An item's absence is remembered too. Queries are not."""

    def get(self, key: Key) -> Item | None:
        return self.get_many([key]).get(key)

    def get_many(self, keys: Iterable[Key], anew: Collection[Key] = ()) -> dict[Key, Item]:
        """The items of `anew` are read in any case, in the same request as those that are not known."""
        kept, wanted = self.kept(), [*keys, *anew]
        known = {key: item for key in wanted if key not in anew and (item := kept.get(key, ...)) is not ...}
        unknown = [key for key in wanted if key not in known]
        found = super().get_many(unknown)
        kept.update({key: found.get(key) for key in unknown})
        return {key: item for key, item in known.items() if item} | found
