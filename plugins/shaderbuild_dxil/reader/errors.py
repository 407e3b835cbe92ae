"""Why a container cannot be read."""


class ReadError(Exception):
    """The message is for the user."""


def malformed(cause: str) -> ReadError:
    return ReadError(f"the DXIL is malformed: {cause}")


def unsupported(feature: str) -> ReadError:
    return ReadError(f"the DXIL reader does not support {feature}")
