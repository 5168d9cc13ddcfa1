"""A player's cut, and the replay's check of it, by the browser's own code."""

import pytest
from playwright.sync_api import expect

from chalicelib.tables.service import load_table
from tests.support.served import serving_a_season
from tests.support.shuffle_vectors import VECTORS
from tests.support.weekends import short_games


@pytest.fixture
def site(browser):
    with short_games((8, 3)), serving_a_season() as site:
        yield site


def meets_the_vectors(page):
    call = "async ([name, ...given]) => (await import('./js/table/shuffle.js'))[name](...given)"
    assert page.evaluate(call, ["commitmentTo", VECTORS["secret"]]) == VECTORS["commitment"]
    for vector in VECTORS["deals"]:
        hands = [hand.split() for hand in vector["hands"]]
        dealt = page.evaluate(
            call, ["deriveDeal", VECTORS["secret"], vector["text"], len(hands), len(hands[0])]
        )
        assert dealt == {"hands": hands, "turnUp": vector["turn_up"]}


def findings(visitor, table_id, change=lambda table: None):
    """Of the replay's button, when the API's account of the table has been changed so."""
    table = visitor.site.get(f"/v1/seasons/3/tables/{table_id}")
    change(table)
    visitor.page.route(f"**/3/tables/{table_id}", lambda route: route.fulfill(json=table))
    visitor.open("weekend")
    visitor.page.reload()
    visitor.open(f"replay/3/{table_id}").get_by_role("button", name="Check the cards").click()
    return expect(visitor.page.locator(".shuffle [role=status]"))


def test_the_browser_cuts_and_later_tells_true_cards_from_changed_ones(site, visit):
    site.jump("invitations")
    site.confirm("p1")
    site.jump("round_1")
    player, table_id, seat = visit("p1"), site.table_of("p1").id, site.seat_of("p1")
    deployed = player.page.request.get(f"{site.url}/config.json").json() | {"sandbox": False}
    player.page.route("**/config.json", lambda route: route.fulfill(json=deployed))
    page = player.open(f"table/3/{table_id}", shows=".held")
    meets_the_vectors(page)
    expect(page.get_by_role("alert")).to_have_text([])
    assert len(load_table(site.runtime.system, table_id).cuts[seat]) == 32
    player.open("weekend")
    site.jump("round_2")

    findings(player, table_id).to_contain_text("The cards of every deal check out")
    expect(page.locator(".finding.right").last).to_contain_text("Your cut checks out")
    assert (player.axe_findings(), player.scrolls_sideways()) == ([], False)

    def swap_two_hands(table):
        table["deals"][1]["hands"].reverse()

    def change_a_bid(table):
        table["deals"][0]["moves"][0]["bid"] += 1

    def change_the_secret(table):
        table["shuffle"] |= {name: VECTORS[name] for name in ("secret", "commitment")}

    findings(player, table_id, swap_two_hands).to_contain_text("deal 2 do not come from the secret")
    findings(player, table_id, change_a_bid).to_contain_text("deal 2 do not come from the secret")
    findings(player, table_id, change_the_secret).to_contain_text("not the one that was sealed")
    findings(player, table_id, lambda table: table.pop("shuffle")).to_contain_text(
        "not the one that was sealed"
    )
    page.evaluate("localStorage['masters.cuts'] = localStorage['masters.cuts'].replace('\"cut\":\"', '$&0')")
    findings(player, table_id).to_contain_text("Your cut came in time, but was not used")

    other = next(each for each in ("s3-r1-t1", "s3-r1-t2") if each != table_id)
    findings(player, other).to_contain_text("cannot tell when the secret was sealed.Nobody cut")
