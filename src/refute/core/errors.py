"""The two ways in which a command stops early, each with a message for the user."""


class UsageError(Exception):
    """The call or the configuration is wrong. The command exits 2."""


class CannotCheck(Exception):
    """The check could not run at all. Its outcome is `unverified`.

    `rule` names the finding, and `next` is the one step that would get it going.
    """

    def __init__(self, rule: str, message: str, *, next: str = "", path: str | None = None) -> None:
        super().__init__(message)
        self.rule = rule
        self.next = next
        self.path = path
