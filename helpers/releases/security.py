"""How commit messages say that a change fixes a vulnerability."""

import re

from helpers.releases.identifiers import advisories_in
from helpers.releases.messages import sentences

PRIVATE_FORK = "Merged from a private fork, which is how GitHub publishes an advisory's fix."

_FORK_MERGE = re.compile(r"Merge (?:commit from fork|pull request from GHSA-)")
_TAG = re.compile(r"(?:sec|security)(?:\(.*?\))?!?:|fix\(security\)|.*?\[security\]|🔒|:lock:")
_KEYWORDS = (
    *("secur", "vulnerab", "exploit", "attack", "denial", "redos", "injection", "traversal"),
    *("arbitrary", "remote co", "escalation", "pollution", "smuggl", "splitting", "open redirect"),
    *("zip slip", "bypass", "sandbox", "cross-site", "xss", "ssrf", "xxe", " rce", "overflow"),
    *("after free", "after-free", "leak", "disclosure", "exposure", "bomb", " dos", "backtr"),
    *("constant-time", "constant time", "crafted", "csrf", "fixation", "deseriali"),
)
_SECRET = r"(?:credentials?|passwords?|secrets?|api keys?|authori[sz]ation headers?)"
_WEAKNESS = re.compile(
    r"\b(?:security[ -](?:fix|issue|bug|hole|flaw|patch|problem|risk|release|update|vulnerabilit)"
    r"|vulnerab(?:le to|ilit(?:y|ies))\b|exploitable|an attacker (?:can|could|to)\b"
    r"|security (?:hardening|advisory)|fix(?:e[sd])? (?:an? )?security(?:$| (?:in|of|for)\b)"
    r"|constant[ -]time (?:\w+ )?compar|(?:specially|maliciously)[ -]crafted"
    r"|changelog: security$|for security reasons"
    r"|(?:potential|possible|prevent|avoid) dos\b|dos (?:via|vector)|catastrophic backtracking"
    r"|(?:fix|prevent)\w* (?:an? )?(?:csrf(?:$| in| via| on)|directory traversal$|security concern)"
    r"|session fixation|(?:unsafe|insecure) deseriali[sz]ation|(?:code|log) injection"
    r"|redos\b|denial[ -]of[ -]service|(?:dos|timing|side[ -]channel|csrf|replay) attack"
    r"|(?:sql|command|shell|header|cookie|crlf|template|html|script|ldap|argument)[ -]injection"
    r"|path[ -]traversal|directory[ -]traversal (?:attack|via|in|bug|issue)"
    r"|(?:remote|arbitrary) (?:code|command) execution|arbitrary file (?:read|write|overwrite)"
    r"|privilege escalation|prototype pollution|(?:request|response) (?:smuggling|splitting)"
    r"|open redirect|zip slip|(?:zip|decompression) bomb|(?:auth\w*|csrf|sandbox) (?:bypass|escape)"
    r"|cross-site scripting|(?:xss|ssrf|xxe|rce)\b|(?:heap|buffer)[ -]overflow|use[ -]after[ -]free"
    rf"|(?:{_SECRET}|information) (?:leak|disclosure|exposure)|leak\w* (?:\S+ ){{0,2}}{_SECRET}\b)"
)
_DENIED = re.compile(
    r"(?:\b(?:no|not|nor)|(?:is|was|are|were)n't) "
    r"(?:(?:an?|known|really|considered|thought|believed|to|be) )*$|\bnon-$"
)
_ONLY_A_MENTION = re.compile(
    r"(?<!content.)\bsecurity polic|\b(?:scanners?|scanning|false[ -]positives?|badge|unaffected)\b"
    r"|\breport(?:ing)? (?:an? |of )?(?:security|vulnerab)"
    r"|(?:\bnot|n't) (?:affect|impact|exploitable|vulnerable|appl[iy])"
    r"|\bvulnerability (?:report\w*|scan\w*|database|disclosure|alerts?|check\w*)\b"
    r"|\bvulnerabilit\w+ (?:field|endpoint|page|column|list)\b|\btypos?\b"
    r"|\bregression (?:in|from|after|introduced|caused)\b"
    r"|\b(?:ignore|suppress|silence|allowlist) (?:\S+ ){0,2}(?:cve|ghsa|rustsec|pysec|advisor)"
)
_NEW_FEATURE = re.compile(r"feat\b(?!.*\b(?:fix|prevent|protect|mitigat|harden))")


def is_fork_merge(subject: str) -> bool:
    return bool(_FORK_MERGE.match(subject))


def advisories(subject: str, body: str) -> tuple[str, ...]:
    """The advisories that a message names, other than to say that they do not apply."""
    named = advisories_in(f"{subject}\n{body}")
    if not named:
        return ()
    mentions = filter(_ONLY_A_MENTION.search, map(str.lower, sentences(subject, body)))
    dismissed = advisories_in(" ".join(mentions))
    return tuple(each for each in named if each not in dismissed)


def prose(subject: str, body: str) -> str:
    """A security tag, or a sentence that names a weakness as more than a denial or a mention."""
    message = f"{subject}\n{body}".lower()
    if _TAG.match(message) and not _ONLY_A_MENTION.search(subject.lower()):
        return subject
    if not any(map(message.__contains__, _KEYWORDS)):
        return ""
    for sentence in sentences(subject, body):
        lower = sentence.lower()
        found = _WEAKNESS.search(lower)
        if not found or _DENIED.search(lower[: found.start()]):
            continue
        if not _ONLY_A_MENTION.search(lower) and not _NEW_FEATURE.match(lower):
            return sentence.lstrip("*- ")
    return ""
