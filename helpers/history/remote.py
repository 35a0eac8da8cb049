"""A project's web address, from the address that git fetches it by."""

import re

# Only the host and the path are kept, so a user name, password or token never reaches the notes.
_ADDRESS = re.compile(
    r"(?:(?P<scheme>https?|git|ssh|git\+ssh)://|(?=[^/]*:(?!//)))(?:.*@)?"
    r"(?P<host>[a-z0-9-]+(?:\.[a-z0-9_-]+)+)(?(scheme)(?P<port>:\d+)?/|:/?)"
    r"(?P<path>[\w.-]+(?:/[\w.-]+?)+)(?:\.git)?/*(?:[?#].*)?",
    re.IGNORECASE | re.ASCII,
)
# Such as ssh.github.com, or the github.com-work of an SSH configuration.
_ALIAS = re.compile(r"(?:\w*ssh\.|www\.)?(github\.com|gitlab\.com|bitbucket\.org)(?:[-_]\w+)?")
_WITHOUT_ISSUE_PAGES = ("azure.com", "visualstudio.com", "googlesource.com", "amazonaws.com")


def web_address(url: str) -> str | None:
    """None for a folder, and for a host where `#12` has no page under the project's address."""
    parts = _ADDRESS.fullmatch(url.strip())
    if not parts or parts["host"].lower().endswith(_WITHOUT_ISSUE_PAGES):
        return None
    host, scheme = parts["host"].lower(), (parts["scheme"] or "").lower()
    if alias := _ALIAS.fullmatch(host):
        return f"https://{alias[1]}/{parts['path']}"
    if scheme.startswith("http"):
        return f"{scheme}://{host}{parts['port'] or ''}/{parts['path']}"
    return f"https://{host}/{parts['path']}"
