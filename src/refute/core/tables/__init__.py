"""The tables of the configuration, one file a check.

They are plain frozen dataclasses that pydantic validates. Importing pydantic takes longer than
all else before the tests start, and this way a project with no configuration never pays for it.
"""

POSITIVE = {"gt": 0}


class Table:
    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012
