"""One package a check. Each gives a Result, and none imports another."""
