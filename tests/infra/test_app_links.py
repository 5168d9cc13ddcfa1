"""A stage's app link and sender, from its file to the template."""

import json

import pytest

from chalicelib.core.errors import BadInput
from infra.stage import STAGES, load_stage
from tests.infra.synthesis import FINGERPRINT

APPLE, ANDROID = ".well-known/apple-app-site-association", ".well-known/assetlinks.json"
IOS_APP = 'apple_app_ids = ["ABCDE12345.com.example.whist"]\n'


def stage_with(tmp_path, keys):
    (tmp_path / "prod.toml").write_text((STAGES / "example.toml").read_text() + keys)
    return load_stage(str(tmp_path / "prod.toml"))


def uploads(template):
    """By content type. The web client's has none."""
    found = (each for each in template.resources.values() if each["Type"].endswith("BucketDeployment"))
    return {each["Properties"]["SystemMetadata"].get("content-type"): each["Properties"] for each in found}


def files_of(template, upload):
    folders = [template.folder / f"asset.{key.removesuffix('.zip')}" for key in upload["SourceObjectKeys"]]
    files = ((folder, path) for folder in folders for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for folder, path in files}


def test_the_association_files_are_uploaded_as_json_and_outlive_the_clients_upload(other_stack):
    by_type = uploads(other_stack)
    associations, pages = (files_of(other_stack, by_type[kind]) for kind in ("application/json", "text/html"))
    assert json.loads(associations[APPLE])["applinks"]["details"] == [
        {"appIDs": ["ABCDE12345.example.whist"], "components": [{"/": "/open/masters"}]}
    ]
    [statement] = json.loads(associations[ANDROID])
    assert statement["target"]["sha256_cert_fingerprints"] == [FINGERPRINT]
    assert "url=/#/masters" in pages["open/masters"]
    assert set(by_type[None]["Exclude"]) == {*associations, *pages}
    assert [kind for kind, upload in by_type.items() if upload["Prune"]] == [None]


def test_a_stages_sender_is_the_one_that_its_functions_use_and_may_use(other_stack):
    assert other_stack.environment["MASTERS_MAIL_FROM"] == "finals@game.example"
    assert other_stack.environment["MASTERS_MAIL_REPLY_TO"] == "help@game.example"
    assert other_stack.environment["MASTERS_APP_LINK"] == "https://whist.example/open/masters?from=mail"
    statements = other_stack.statements(other_stack.functions["advance"]["Role"])
    assert {"StringEquals": {"ses:FromAddress": "finals@game.example"}} in [
        each.get("Condition") for each in statements
    ]
    assert other_stack.one("SES::EmailIdentity")["EmailIdentity"] == "whist.example"


def test_a_stage_without_these_keys_keeps_its_sender_and_its_one_upload(stack):
    assert stack.environment["MASTERS_MAIL_FROM"] == "masters@masters.example.com"
    assert stack.environment["MASTERS_APP_LINK"] == stack.environment["MASTERS_MAIL_REPLY_TO"] == ""
    [upload] = uploads(stack).values()
    assert "Exclude" not in upload


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('mail_from = "a@example.com"', "outside masters.example.com.*mail_from_verified"),
        ('mail_from = "a@notmasters.example.com"', "outside masters.example.com"),
        ('mail_from = "Us <a@masters.example.com>"', "mail_from: "),
        ('mail_from_name = "Us\\nBcc: x@example.com"', "mail_from_name: "),
        ('mail_reply_to = "help"', "mail_reply_to: "),
        ('app_link = "whist://masters"', "app_link: "),
        ('app_link = "https://masters.example.com/"', "a plain path of its own"),
        ('app_link = "https://masters.example.com/v1/me"', "a plain path of its own"),
        (IOS_APP, "app_link: must be like"),
        (IOS_APP + 'app_link = "https://game.example/masters"', "the link's own domain"),
        ('android_apps = { "com.example.whist" = ["14:6D"] }', "android_apps.com.example.whist"),
    ],
)
def test_a_link_or_sender_that_could_not_work_is_refused_with_its_cause(tmp_path, keys, cause):
    with pytest.raises(BadInput, match=cause):
        stage_with(tmp_path, keys)


def test_a_link_may_be_the_games_own_and_a_sender_on_a_subdomain(tmp_path):
    keys = 'app_link = "https://game.example/?to=masters"\nmail_from = "a@mail.masters.example.com"'
    stage = stage_with(tmp_path, keys)
    assert (stage.app_link, stage.mail_from) == (
        "https://game.example/?to=masters",
        "a@mail.masters.example.com",
    )
