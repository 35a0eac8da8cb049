"""What the tests run inside a lesson's kernel."""

import ipaddress
import sys
import time
from contextlib import suppress

import ipywidgets as widgets
import psutil
from ipywidgets.widgets import widget as widget_module

connections = []
_own_servers = set()  # Kept after they stop, since a lesson may show what a call to one does then.


def watch_network():
    """Refuse and note every connection and name look-up that Python makes from now on.

    Only the servers that the kernel or its children run on 127.0.0.1 may be reached.
    Jupyter's own sockets belong to ZeroMQ, which Python's audit hooks do not see.
    """

    def audit(event, args):
        if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo"):
            if event == "socket.connect" and _is_socketpair(args[1]):
                return
            if _is_own_server(args[:2] if event == "socket.getaddrinfo" else args[1]):
                return
            connections.append((event, args))
            raise OSError(f"a lesson used the network: {event} {args}")

    sys.addaudithook(audit)


def listening(process):
    """The (host, port) of each server in this process and its children."""
    found = set()
    for each in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            found |= {c.laddr for c in each.net_connections() if c.status == psutil.CONN_LISTEN}
    return found


def _is_own_server(address):
    if address[0] not in ("127.0.0.1", b"127.0.0.1"):
        return False
    server = "127.0.0.1", address[1]
    if server not in _own_servers:
        _own_servers.update(listening(psutil.Process()))
    return server in _own_servers


def _is_socketpair(address):
    """On Windows, asyncio wakes its loop through a loopback connection to itself."""
    return sys.platform == "win32" and ipaddress.ip_address(address[0]).is_loopback


def _moves(control):
    """What a learner could do to this control."""
    if getattr(control, "disabled", False):
        return []
    if isinstance(control, widgets.Button):
        return [lambda: [handler(control) for handler in control._click_handlers.callbacks]]
    if isinstance(control, widgets.Checkbox | widgets.ToggleButton):
        trait, values = "value", [not control.value, control.value]
    elif isinstance(control, widgets.IntSlider | widgets.FloatSlider | widgets.FloatLogSlider):
        ends = [control.min, control.max]
        if isinstance(control, widgets.FloatLogSlider):
            ends = [control.base**end for end in ends]
        trait, values = "value", [*ends, control.value]
    elif isinstance(control, widgets.Play):
        trait, values = "value", [control.value + 1]
    elif isinstance(control, widgets.SelectMultiple):
        trait, values = "index", [(), control.index]
    elif control.has_trait("options"):
        trait, values = "index", [*range(len(control.options)), control.index]
    elif isinstance(control, widgets.Text | widgets.Textarea):
        trait, values = "value", ["", "<b>é</b> $1 and $2", control.value]
    else:
        return []
    return [lambda value=value: setattr(control, trait, value) for value in values]


def fire_widgets():
    """Work every control in the kernel. Return (label, seconds) for each move."""
    timings = []
    for control in list(widget_module._instances.values()):
        for move in _moves(control):
            start = time.perf_counter()
            move()
            label = getattr(control, "description", "") or type(control).__name__
            timings.append((label, time.perf_counter() - start))
    return timings
