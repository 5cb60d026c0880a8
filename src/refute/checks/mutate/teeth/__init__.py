"""Tests with no teeth: those that would notice only a crash, or compare the code with itself."""
