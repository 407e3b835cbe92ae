"""Why a runner gives up a job."""


class Refused(Exception):
    """The program is at fault, or the runner takes it to be."""


class Unsupported(Exception):
    """The device or the runner lacks a feature, or a limit is too low."""


def check_limit(what: str, needed: int, limit: int) -> None:
    if needed > limit:
        raise Unsupported(f"{what} is {needed}, and the device's limit is {limit}")
