"""The two ways in which benchmarking goes wrong."""


class SetupError(Exception):
    """Nothing can be measured as asked. Ends the command."""


class RunFailed(Exception):
    """One run failed or timed out. It is recorded, and the other runs go on."""
