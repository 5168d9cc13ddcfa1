import pytest

from chalicelib.core.addresses import ascii_address


@pytest.mark.parametrize(
    ("given", "sent_to"),
    [
        (" Ana+whist@Example.com\n", "Ana+whist@Example.com"),
        ("ana@Почта.example", "ana@xn--80a1acny.example"),
        ("ana@xn--80a1acny.example", "ana@xn--80a1acny.example"),
        ("ana@straße.example", "ana@xn--strae-oqa.example"),
        ("ana@βόλος.example", "ana@xn--nxasmm1c.example"),
    ],
)
def test_a_domain_becomes_its_own_punycode_and_never_another_domain(given, sent_to):
    assert ascii_address(given) == sent_to


@pytest.mark.parametrize(
    "text",
    [
        "",
        "@",
        "null",
        "a@b",
        "a@..",
        "ș@example.com",
        "a b@example.com",
        "a@example.com, b@example.com",
        "a@x.example\nBcc: b@x.example",
        "=?utf-8?q?b?=@example.com",
        "a@exam\u200dple.com",
        "a@\ud800.example",
        "a@" + "b" * 64 + ".example",
        "a" * 250 + "@b.example",
    ],
    ids=lambda text: ascii(text[:30]),
)
def test_anything_but_one_plain_address_is_none(text):
    assert ascii_address(text) is None
