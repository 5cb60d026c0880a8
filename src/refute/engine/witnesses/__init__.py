"""Driving the search for witnesses, and having real pytest bear out each test that it writes."""
