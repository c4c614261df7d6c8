import pytest

from groundhog_web.accounts.admins import password_attempts


@pytest.fixture(autouse=True)
def no_earlier_attempts():
    password_attempts.times.clear()
