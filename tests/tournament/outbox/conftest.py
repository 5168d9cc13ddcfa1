import pytest


@pytest.fixture(params=["ministack", "moto"])
def dynamodb(request):
    return request.param
