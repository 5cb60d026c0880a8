"""A clock that tests which freeze or patch time do not find."""

import functools
import time

now = functools.partial(time.clock_gettime, time.CLOCK_MONOTONIC)
nap = functools.partial(time.sleep)
