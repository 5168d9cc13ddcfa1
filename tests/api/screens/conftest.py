import pytest

from tests.support.phone import Phone


@pytest.fixture
def phone(runtime):
    phone = Phone(runtime)
    phone.qualify()
    return phone
