"""A weekend's commitments come before its tables, and its record accounts for every table."""

from chalicelib.core.unit_of_work import update_document
from chalicelib.tables.service import load_table
from chalicelib.tournament.finals.store import weekend_key
from chalicelib.tournament.finals.weekend.model import Weekend
from tests.support import operator
from tests.support.engine_rig import aws_error
from tests.support.records import fault_in


def commitments(masters, number=1):
    tables = masters.get("finals").json["rounds"][number - 1]["tables"]
    return {table["id"]: table["commitment"] for table in tables}


def test_each_dealing_is_committed_to_before_it_opens_and_none_can_be_hidden(masters):
    first = commitments(masters.lock(13))
    masters.run_to(0, 18, 1)
    operator.restart_table(masters.system, 3, "s3-r1-t2")
    masters.run_to(0, 19)
    operator.replay_round(masters.system, 3, 1)
    masters.run_to(0, 19, 1)
    again = commitments(masters)
    assert not any(load_table(masters.system, table_id) for table_id in again)
    assert len({*first.values(), *again.values()} - {None}) == 6
    masters.run_to(0, 19, 30)
    operator.abandon(masters.system, 3)
    masters.run_to(0, 19, 31)

    record = masters.verified_record()
    assert {t["id"]: t["shuffle"]["commitment"] for t in record["rounds"][0]["tables"]} == again
    given_up = {table["id"]: table for table in record["given_up"]}
    assert {table_id: given_up[table_id]["shuffle"]["commitment"] for table_id in first} == first
    assert all(table["shuffle"]["secret"] for table in given_up.values())
    assert [len(given_up[table_id]["deals"]) for table_id in first] == [1, 0, 1]
    given_up["s3-r1-t1"]["shuffle"]["cuts"][0] = "9f"
    assert fault_in(record).startswith("given-up table 's3-r1-t1': deal 1: by the shuffle")
    record["given_up"].remove(given_up["s3-r1-t1"])
    assert fault_in(record) == "'s3-r1-t1-d2' replaced 's3-r1-t1', which is not in `given_up`."


def test_a_round_that_an_earlier_release_seated_is_committed_to_as_it_starts(masters):
    def without_commitments(weekend):
        seated = weekend.round(1)
        return weekend.with_round(
            seated.replace(tables=tuple(t.replace(commitment=None) for t in seated.tables))
        )

    update_document(masters.lock(13).system, weekend_key(3), Weekend, without_commitments)
    masters.run_to(0, 18, 1)
    listed = commitments(masters)
    assert listed == {
        table_id: load_table(masters.system, table_id).opening.commitment for table_id in listed
    }


def test_a_round_waits_for_kms_and_is_then_played(masters):
    masters.lock(2).runtime.strict = False
    interceptors = masters.runtime.account.emulators.interceptors
    interceptors.append(
        lambda call, do: aws_error("DisabledException") if call.operation == "Encrypt" else do()
    )
    weekend = masters.run_to(0, 18, 20)
    assert (len(weekend.played), weekend.round(2)) == (1, None)
    interceptors.pop()
    assert len(masters.run_to(0, 19, 40).played) == 2
