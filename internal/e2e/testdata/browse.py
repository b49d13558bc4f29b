"""browse.py: prints the Wyoming services that come and go, by the library of Home Assistant.

Run it only in a network namespace of the test's own.
"""

import signal
from typing import Any

from zeroconf import ServiceBrowser, Zeroconf


def show(zeroconf: Any, service_type: str, name: str, state_change: Any) -> None:
    info = state_change.name == "Added" and zeroconf.get_service_info(service_type, name)
    where = f"{info.parsed_addresses()[0]}:{info.port}" if info else ""
    print(state_change.name, name, where, flush=True)


if __name__ == "__main__":
    ServiceBrowser(Zeroconf(), "_wyoming._tcp.local.", handlers=[show])
    signal.pause()
