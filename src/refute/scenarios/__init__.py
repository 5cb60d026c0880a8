"""What a scenario file imports.

from refute.scenarios import Site, scenario

@scenario("A visitor reads the front page")
def front(site: Site) -> None:
    assert "Welcome" in site.text("/")
"""

from refute.scenarios.internal.burst import Burst
from refute.scenarios.internal.command import Ran
from refute.scenarios.internal.declared import scenario
from refute.scenarios.internal.reply import Reply
from refute.scenarios.internal.site import Site

__all__ = ["Burst", "Ran", "Reply", "Site", "scenario"]
