"""The profile card and the past winners, which remain after a Masters is over."""

from collections.abc import Mapping

from chalicelib.api.screens.reader import Screen
from chalicelib.core.i18n.wording import Words
from chalicelib.core.prize_labels import keepsake_name
from chalicelib.core.prizes import METALS, Keepsake, Metal
from chalicelib.core.values import Value
from chalicelib.tournament.finals.awards import Award
from chalicelib.tournament.players.profiles import Profile
from chalicelib.tournament.prizes.podiums import PastMasters


class KeptPlace(Value):
    season: int
    place: int
    kind: Keepsake
    """What to draw."""
    metal: Metal | None
    """Only an anchor has a metal."""
    label: str


class ProfileCard(Screen):
    player_id: str
    name: str | None
    """Null until the game has given one, and after erasure."""
    avatar_url: str | None
    anchor: Metal | None
    """Worn on the badge until the next Masters is played to its end."""
    anchor_label: str | None
    keepsakes: list[KeptPlace]
    """The latest first."""


class OwnCard(ProfileCard):
    held: list[KeptPlace]
    """The places whose payment waits for a fair-play review. Others see them among your `keepsakes`."""
    held_note: str | None


class ProfileCards(Screen):
    players: list[ProfileCard]
    """In the order asked."""


class Medallist(Value):
    place: int
    player_id: str
    name: str | None
    avatar_url: str | None
    anchor: Metal


class Podium(Value):
    season: int
    label: str
    podium: list[Medallist]
    """Best first. A bot, or a player whose prize was voided, leaves a gap."""


class Winners(Screen):
    winners: list[Podium]
    """The latest first."""
    next: str | None
    """The cursor of the next page."""


def profile_card(
    player_id: str, profile: Profile, keepsakes: list[Award], anchor: Metal | None, words: Words
) -> ProfileCard:
    return ProfileCard(
        language=words.language,
        player_id=player_id,
        **profile.public,
        anchor=anchor,
        anchor_label=anchor and keepsake_name(anchor, words),
        keepsakes=[kept_place(award, words) for award in keepsakes],
    )


def own_card(card: ProfileCard, held: list[Award], words: Words) -> OwnCard:
    note = words.gettext("The payment is held for a fair-play review. Only you can see this note.")
    return OwnCard(
        **dict(card), held=[kept_place(award, words) for award in held], held_note=note if held else None
    )


def kept_place(award: Award, words: Words) -> KeptPlace:
    name = keepsake_name(award.metal or award.prize.keepsake, words)
    label = words.gettext(
        "%(keepsake)s: place %(place)s in season %(season)s",
        keepsake=name,
        place=award.place,
        season=award.season,
    )
    return KeptPlace(
        season=award.season, place=award.place, kind=award.prize.keepsake, metal=award.metal, label=label
    )


def podium(past: PastMasters, profiles: Mapping[str, Profile], words: Words) -> Podium:
    return Podium(
        season=past.season,
        label=words.gettext("Season %(season)s", season=past.season),
        podium=[
            Medallist(
                place=award.place,
                player_id=award.player_id,
                **profiles[award.player_id].public,
                anchor=METALS[award.place],
            )
            for award in past.medallists
        ],
    )
