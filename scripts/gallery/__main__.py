"""Draw every situation that a player can be in: `python -m scripts.gallery OUT [--lang ru]`.

It plays random seasons and keeps the first example of each distinct situation. OUT/index.html has a row for
each: the card, the banner and game over as the web client draws them at 320 px, then the last mail, the last
notice and the operator's view. OUT/all.txt has the same as text, and lists each sentence that no season
reached.
"""

import argparse
import json
import re
import shutil
from functools import partial
from pathlib import Path
from random import Random
from typing import Any
from unittest.mock import patch

from babel.messages.extract import extract_from_file
from jinja2 import Template
from playwright.sync_api import sync_playwright

import chalicelib
from chalicelib.core.calendar import format_time
from chalicelib.core.i18n.languages import LANGUAGES
from chalicelib.core.i18n.wording import Words
from chalicelib.core.log import log
from tests.support.random_season import PLAYERS, RandomSeason
from tests.support.served import serving_a_season
from tests.support.weekends import deployment, short_games

HERE, SOURCE = Path(__file__).parent, Path(chalicelib.__file__).parent
WORDING = (
    "tournament/finals/headlines.py",
    "tournament/finals/news/*.py",
    "api/screens/own_weekend.py",
    "api/screens/seat.py",
)
FIGURES = re.compile(r"\d+(–\d+)?|\w+day, \d+ \w+|s\b")
"""Two situations are the same if their words differ only in these: numbers, dates and plurals."""

Example = dict[str, Any]


class Collector(RandomSeason):  # type: ignore[misc]
    def __init__(
        self, masters: Any, dice: Random, language: str, examples: list[Example], seen: set[str]
    ) -> None:
        super().__init__(masters, dice, language)
        self.language, self.examples, self.seen = language, examples, seen
        self.last_notice: dict[str, dict[str, Any]] = {}

    def nobody_comes(self) -> None:
        self.masters.run_to(0, 13)
        self.look()
        self.operate("rehearse", players="p01")
        for minutes in range(2, 16, 2):
            self.masters.run_to(0, 13, minutes)
            self.look()

    def down_all_week(self) -> None:
        self.masters.run_to(-5, 10)
        self.masters.runtime.be_down_until(self.masters.at(0, 13))
        self.look()

    def play_is_stopped_and_a_prize_voided(self) -> None:
        self.masters.run_to(-5, 10)
        self.reply("PUT", PLAYERS[0])
        self.masters.run_to(0, 18, 1)
        self.tell("flag", PLAYERS[0])
        self.masters.runtime.be_down_until(self.masters.at(0, 18, 30))
        self.look()
        self.masters.run_to(1, 23)
        self.look()
        self.operate("void-prize", season=3, player_id=PLAYERS[0])
        self.look()

    def see(self) -> None:
        """A player is an example if their card, mail or notice has words that no example has yet."""
        self._fetch_notices()
        for player, card in self.cards.items():
            mail, notice, own = (
                self.last_mail.get(player),
                self.last_notice.get(player),
                card["weekend"] or {},
            )
            kind = self.inboxes.kinds[player][-1:]
            said = (
                f"{card['state']} {card['title']} {card['text']} {own.get('goes_on')}",
                f"mail {kind} {mail and mail['subject']}",
                f"notice {notice and (notice['type'], notice['title'])}",
                *card["notes"],
                *(own.get("summary"), own.get("next") and own["next"]["text"]),
            )
            words = {FIGURES.sub("", each) for each in said if each}
            if words <= self.seen:
                continue
            self.seen |= words
            look_up = self.masters.runtime.invoke("look", {"action": "player", "player_id": player})
            self.examples.append(
                {
                    "label": f"{card['state']}, {card['phase']}, {format_time(self.masters.clock.now())}",
                    "me": self.get("/v1/me?", player, self.language),
                    "banner": self.get("/v1/home?", player, self.language)["banner"],
                    "mail": mail,
                    "notice": notice,
                    "operator": json.dumps(look_up["screen"] + look_up["seats"], ensure_ascii=False),
                }
            )

    def _fetch_notices(self) -> None:
        """Take them as the game's servers would, since a notice is worded when it is fetched."""
        request = partial(self.masters.runtime.request, host=True)
        while notices := request("GET", "/v1/notices").json["notices"]:
            for notice in notices:
                self.last_notice[notice["player_id"]] = notice
                request("POST", f"/v1/notices/{notice['id']}/ack")


def collect(seeds: int, language: str) -> tuple[list[Example], list[str]]:
    """Return the examples, and the sentences that no season reached."""
    examples: list[Example] = []
    seen: set[str] = set()
    with (
        short_games(),
        patch.object(Words, "gettext", autospec=True, side_effect=Words.gettext) as singular,
        patch.object(Words, "ngettext", autospec=True, side_effect=Words.ngettext) as plural,
    ):
        stories = [Collector.play_rare_cases, Collector.nobody_comes, Collector.down_all_week]
        stories += [Collector.play_corrections, Collector.play_is_stopped_and_a_prize_voided]
        for seed, story in enumerate([Collector.play] * seeds + stories):
            with deployment() as masters:
                story(Collector(masters, Random(seed), language, examples, seen))
            print(f"After {seed + 1} seasons there are {len(examples)} situations.", flush=True)
    said = {call.args[1] for call in (*singular.call_args_list, *plural.call_args_list)}
    paths = (path for pattern in WORDING for path in SOURCE.glob(pattern))
    messages = (found[1] for path in paths for found in extract_from_file("python", path))
    written = {message if isinstance(message, str) else message[0] for message in messages}
    return sorted(examples, key=lambda example: example["label"]), sorted(written - said)


def draw(examples: list[Example], language: str, out: Path) -> None:
    """Take a picture of each part, and add its text and anything that is cut off to the example."""
    with serving_a_season() as site, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(
            viewport={"width": 320, "height": 640}, locale=language, reduced_motion="reduce"
        )
        page.goto(f"{site.url}/#/nowhere")
        page.locator("main .state").wait_for()
        for number, example in enumerate(examples):
            example |= page.evaluate((HERE / "draw.js").read_text(encoding="utf-8"), example)
            page.locator("main").screenshot(path=out / f"{number}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--lang", choices=LANGUAGES, default="en")
    parser.add_argument("--seasons", type=int, default=12)
    options = parser.parse_args()
    log.setLevel("CRITICAL")  # The seasons have outages, which would fill the terminal with warnings.
    options.out.mkdir(parents=True, exist_ok=True)
    examples, unreached = collect(options.seasons, options.lang)
    draw(examples, options.lang, options.out)
    for name in ("index.html", "all.txt"):
        source = (HERE / f"{name}.jinja").read_text(encoding="utf-8")
        text = Template(source, autoescape=name.endswith("html")).render(
            examples=examples, unreached=unreached
        )
        (options.out / name).write_text(text, encoding="utf-8")
    cut_off = sum(bool(example["cut_off"]) for example in examples)
    print(f"{cut_off} situations have text that is cut off. {len(unreached)} sentences were never reached.")


if __name__ == "__main__":
    main()
