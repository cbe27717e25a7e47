"""The two ways in which a step declines. Neither message may hold an id or a patient's value."""


class InputError(Exception):
    """The user's files or parameters are wrong. The run stops and shows the message."""


class TooFewDataError(Exception):
    """The data cannot support a step. The message names the count that is too small.

    The steps that depend on it are skipped, and the others still run.
    """
