"""Everything that a user can fix."""


class OrlogError(Exception):
    """A fault that the user can fix. The message says what, where, and what to try."""


class UsageError(OrlogError):
    """An argument or an option is wrong."""


class SpecError(OrlogError):
    """A spec does not load."""


class QueryError(OrlogError):
    """A goal does not parse, or raised an error while it ran."""


class DataError(OrlogError):
    """A value or a file of data cannot be read."""


class ModelError(OrlogError):
    """The model cannot be used at all: a bad key, no credit, an unknown name."""


class LedgerError(OrlogError):
    """The ledger cannot be read or written."""


class SetupError(OrlogError):
    """A program or a package that is needed is missing."""


class UndecidedError(OrlogError):
    """An unknown result was used as if it were true or false."""


class Rejected(Exception):
    """A sample casts no vote. The message is the reason, and the next attempt sees it."""
