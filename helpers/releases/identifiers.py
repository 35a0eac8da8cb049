"""Issue numbers, advisory ids, hashes and links: finding them, and telling real from invented."""

import re
from functools import cached_property
from urllib.parse import urlsplit

lazy from helpers.releases.git import Release

# ASCII, because Chinese and Japanese put no space before an id.
ADVISORY = re.compile(
    r"\b(?:GHSA(?:-[a-z0-9]{4}){3}|(?:CVE|PYSEC|RUSTSEC|GO(?=-20\d\d-\d{4}))-\d{4}-\d+)\b",
    re.IGNORECASE | re.ASCII,
)
REFERENCE = re.compile(
    r"(?<![\w/&#.-])(?:[\w.-]+/[\w.-]+#|[\w.-]+(?:/[\w.-]+)+!|#|(?:GH|gh)-)[1-9]\d{0,6}(?![\w-])",
    re.ASCII,
)
URL = re.compile(r"(?i:(?:https?|ftp)://|www\.)[^\s<>\"`)\]]*[^\s<>\"`)\].,;:!?'*]")
# A hash needs a digit and a letter here, or "defaced" and "1000000" would be hashes.
HASH = re.compile(r"\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,64}\b", re.ASCII)
_PAGE = re.compile(r"(?P<project>.+?)(?:/-)?/(?:commits?/(?P<hash>\w+)|pulls?/(?P<number>\d+))")
_NOT_PROSE = re.compile(rf"`[^`\n]+`|{URL.pattern}")

# Only the host and the path are kept, so a user name, password or token never reaches the notes.
_ADDRESS = re.compile(
    r"(?:(?P<scheme>https?|git|ssh|git\+ssh)://|(?=[^/]*:(?!//)))(?:.*@)?"
    r"(?P<host>[a-z0-9-]+(?:\.[a-z0-9_-]+)+)(?(scheme)(?P<port>:\d+)?/|:/?)"
    r"(?P<path>[\w.-]+(?:/[\w.-]+?)+)(?:\.git)?/*(?:[?#].*)?",
    re.IGNORECASE | re.ASCII,
)
# Such as ssh.github.com, or the github.com-my-work of an SSH configuration.
_ALIAS = re.compile(r"(?:[\w-]+[.-])?(github\.com|gitlab\.com|bitbucket\.org)(?:[-_][\w.-]+)?")
_WITHOUT_ISSUE_PAGES = ("azure.com", "visualstudio.com", "googlesource.com", "amazonaws.com")
# Any other name from an SSH configuration, such as github.work or git.example.com-work.
_UNKNOWN_HOST = re.compile(
    r"(?:github|gitlab|bitbucket)\.(?:work|personal|home)|.*\.[a-z]+[-_][^.]*"
)


def advisories_in(text: str) -> tuple[str, ...]:
    if "-" not in text:
        return ()
    spelt = (
        f"GHSA{found[4:].lower()}" if found[:4].upper() == "GHSA" else found.upper()
        for found in ADVISORY.findall(text)
    )
    return tuple(dict.fromkeys(spelt))


def references_in(text: str) -> tuple[str, ...]:
    """Each `#12`, `owner/repo#12` and GitLab's `group/repo!12`, once. `GH-12` counts as `#12`."""
    if "#" not in text and "!" not in text and "gh-" not in text.lower():
        return ()
    words = _NOT_PROSE.sub(" ", text).split()  # The pattern is slow, so it gets few of them.
    found = REFERENCE.findall(" ".join([w for w in words if "#" in w or "!" in w or "-" in w]))
    return tuple(
        dict.fromkeys(
            f"#{each[3:]}" if each[3:].isdigit() and each[2] == "-" else each for each in found
        )
    )


def web_address(url: str) -> str | None:
    """None for a folder, an unknown host, and one where `#12` has no page under the project."""
    parts = _ADDRESS.fullmatch(url.strip())
    if not parts or parts["host"].lower().endswith(_WITHOUT_ISSUE_PAGES):
        return None
    host, scheme = parts["host"].lower(), (parts["scheme"] or "").lower()
    if alias := _ALIAS.fullmatch(host):
        return f"https://{alias[1]}/{parts['path']}"
    if scheme.startswith("http"):
        return f"{scheme}://{host}{parts['port'] or ''}/{parts['path']}"
    return None if _UNKNOWN_HOST.fullmatch(host) else f"https://{host}/{parts['path']}"


def address(reference: str, remote: str) -> str:
    """Where a reference leads. GitHub and Gitea send /issues/12 on to a pull request."""
    repository, mark, number = re.split("([#!])", reference)
    site = urlsplit(remote)
    project = f"{site.scheme}://{site.netloc}/{repository}" if repository else remote
    if mark == "!":
        return f"{project}/-/merge_requests/{number}"
    return f"{project}{'/-' * ('gitlab' in site.netloc)}/issues/{number}"


class Known:
    """The ids and links that a release's history holds."""

    def __init__(self, release: Release) -> None:
        self._release = release

    def invented(self, text: str) -> list[str]:
        """The ids and links in `text` that the history lacks."""
        named = [*URL.findall(text), *advisories_in(text), *references_in(text.replace("`", " "))]
        unknown = [
            each
            for each in named
            if not (each in self._names or self._is_page(each) or self._quotes(each))
        ]
        unknown += [
            each
            for each in HASH.findall(URL.sub(" ", text))
            if each not in self._hashes and not self._quotes(each)
        ]
        return list(dict.fromkeys(unknown))

    def _is_page(self, link: str) -> bool:
        """Whether it leads to one of the history's commits or pull requests on the remote."""
        page = _PAGE.fullmatch(link)
        if not page or page["project"] != self._release.remote:
            return False
        return page["hash"] in self._hashes or f"#{page['number']}" in self._names

    def _quotes(self, name: str) -> bool:
        """Whether a message holds it, run together with other words. #12 is not in #123."""
        end = r"(?!\w)" if URL.match(name) else r"(?!\d)"
        return bool(re.search(re.escape(name) + end, self._text))

    @cached_property
    def _text(self) -> str:
        return "\n".join([self._release.title, *(each.words for each in self._release.commits)])

    @cached_property
    def _names(self) -> set[str]:
        remote = self._release.remote
        references = references_in(self._text.replace("`", " "))
        links = [remote, *(address(each, remote) for each in references)] if remote else []
        return {*references, *links, *advisories_in(self._text), *URL.findall(self._text)}

    @cached_property
    def _hashes(self) -> set[str]:
        hashes = [*(commit.id for commit in self._release.commits), *HASH.findall(self._text)]
        return {whole[:length] for whole in hashes for length in range(7, len(whole) + 1)}
