"""The errors that a user can put right."""


class InputError(ValueError):
    """A mistake in a file, flag or setting. The message names the cause and the remedy."""


class MeaningError(InputError):
    """A string that is not a meaning in the formalism at hand."""


class DatabaseError(InputError):
    """A database that cannot be read now, whatever the query. The message names its file."""


class DatabaseLockedError(DatabaseError):
    """A database that another program is writing to."""
