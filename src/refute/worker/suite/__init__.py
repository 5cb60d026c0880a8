"""One plain run of pytest, for `refute suite`: no probes, no forks, and a result for each test."""
