"""List the devices, and find the one that a user means."""

from __future__ import annotations

from shaderbuild.errors import ToolError
from shaderbuild.pipeline.host import Host
from shaderbuild.plugin import Device


def list_devices(host: Host) -> list[Device]:
    """Those of the first runner that lists any, best first."""
    runner = next((each for each in host.runners.values() if each.devices), None)
    if runner is None or runner.devices is None:
        raise ToolError("no runner lists its devices")
    with host.owner(runner).blamed("listing devices"):
        return list(runner.devices())


def show_devices(devices: list[Device]) -> str:
    return "\n".join(f"{number}: {device}" for number, device in enumerate(devices))


def choose_device(devices: list[Device], choice: str) -> Device:
    """`choice` is a number from the list, or a part of one device's description."""
    numbered = {str(number): device for number, device in enumerate(devices)}
    if choice in numbered:
        return numbered[choice]
    # A short number is a place in the list, and a longer one part of a name, such as "4090".
    by_name = not (choice.isdigit() and len(choice) < 3)
    matches = [each for each in devices if by_name and choice.casefold() in str(each).casefold()]
    if len(matches) == 1:
        return matches[0]
    problem = "several devices match" if matches else "no device matches"
    raise ToolError(f"{problem} '{choice}'; there are:\n{show_devices(devices)}")
