"""The probe's own request."""

from contextlib import closing

import pytest

from chalicelib.core.system import System
from chalicelib.local.loopback import HttpReply, Loopback


@pytest.mark.parametrize("status", [403, 502, 503])
def test_the_deployed_probe_fails_unless_the_address_answers_well(system, status):
    reach, replies = System(system.settings).reach, [status, 200]
    with closing(Loopback(lambda request: HttpReply(replies.pop(), {}, b""))) as server:
        reach(server.url)
        with pytest.raises(OSError, match=str(status)):
            reach(server.url)
    with pytest.raises(OSError, match="refused"):
        reach(server.url)
