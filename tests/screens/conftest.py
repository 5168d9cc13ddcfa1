import pytest

from tests.screens.finals_week import Phone


@pytest.fixture
def phone(runtime):
    phone = Phone(runtime)
    phone.qualify()
    return phone
