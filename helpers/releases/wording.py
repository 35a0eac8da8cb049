"""What an author's words say of a change: its kind, and whether it breaks or secures something."""

import re

from helpers.releases.identifiers import advisories_in

FEATURES, FIXES, OTHER = "Features", "Fixes", "Other changes"

# Conventional Commits: "fix(cache)!: title".
LABEL = re.compile(
    r"(?P<type>[A-Za-z-]+)(?:\((?P<scope>[^()\n]*)\))?(?P<bang>!)?[:：] *(?P<title>\S.*)"
)
# A backport's "[5.0.x]", a ticket, a gitmoji or Azure's "Merged PR 12:", before the real subject.
_DECORATION = re.compile(
    r"(?:\[[\w./ -]{0,30}\d\.[\dx]+\] *|\[?[A-Z]{2,10}-\d+\]?:? +|Merged PR \d+: "
    r"|(?![💥🔒]|:boom:|:lock:)(?:[^\w\x00-\x7f]{1,4} *|:\w+: +)){1,4}"
)
_QUOTED = re.compile(
    r"<details>.*?(?:</details>|\Z)|<blockquote>.*?(?:</blockquote>|\Z)|<!--.*?(?:-->|\Z)"
    r"|^```release-note\n(?P<note>.*?)(?:^```|\Z)"  # Kubernetes fences its words for users.
    r"|^```.*?(?:^```|\Z)|^(?:Bumps \[|updated-dependencies:).*?(?=^\* |\Z)"
    r"|^(?:>|[ *-]{0,8}\[ \]|[\w-]{1,30}-[Bb]y: |Change-Id: |-{3,}$|#\t|# Conflicts:)[^\n]*",
    re.DOTALL | re.MULTILINE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z`])|\n[ \t]*(?:\n|(?=[*-] ))")
_LONGEST_SENTENCE = 500  # What runs on for longer is a pasted log.

_SECTION = re.compile(
    r"(?:(?P<fix>(?:bug ?|hot)?fix|bug|correct|handle|prevent|avoid|stop|resolve|don't|do not)"
    r"|feat(?:ure)?|enh|add|allow|support|implement|introduce|new)(?:e?s|e?d)?\b"
)
_GIT_MERGE = re.compile(
    r"(?i)merged? (?:branch '|commit '|remote-|tag '|from \S+(?: \(|$)"
    r"|\S+ (?:branch |back )?(?:in)?to (?:main|master|dev\w*|trunk|stable|next|\S*\d\S*)(?: \(|$))"
)
_VERSION = r"v?\d+\.\d[\w.+-]*"
_RELEASE = re.compile(
    r"(?:\w+(?:\(\w+\))?: )?(?:(?:release[ds]?|version|bump(?:ed)?|start|prepar(?:e|ing)|for|to"
    rf"|the|update|set|tag|changelog|next|and|add|notes):? )*{_VERSION}(?: release)?\.?(?: \[.*\])?"
    rf"|(?:\w+ )?(?:release|prepar\w+) (?:for )?\S+ v?\d+\.\d+\.\d+(?: release)?(?: \(.*\))?"
    r"|(?:\w+: )?(?:bump (?:\w+ )?version|(?:post-release )?version bump)\.?"
)
_PORT = re.compile(
    rf"(?:bring|sync) {_VERSION}.{{0,40}} (?:in)?to ma|forward.?port.{{0,80}} from {_VERSION}"
)
_CHORE = (
    r"(?:typos?|spelling|lint\w*|clippy|mypy|pyright|ruff|fmt|formatting|whitespace|tests?|ci"
    r"|docs?|docstrings?|comments?|readme|changelog|dependencies|deps)"
)
_FILLER = (
    r"(?:fix\w*|update\w*|bump|add|run|clean|up|address|review|remaining|more|some|a|the|new|in"
    r"|and|for|build|dev|type|errors?|warnings?|findings?|failures?|issues?)"
)

_FOOTER = re.compile(
    r"^[ \t*#_-]{0,8}(?:⚠\ufe0f? *)?"
    r"(?:BREAKING(?:[ _-]CHANGES?)?\**(?:[:：]|[ \t]*$| - )|\ABREAKING CHANGE (?!footer)"
    r"|(?i:(?:breaking(?:[ -]changes?)?|incompatible change)\**[:：])"
    r"|(?<=# )(?i:breaking changes?)$|ACTION REQUIRED:)"
    r"[\s*]*(?P<words>.*(?:\n(?![*#-]+ |[\w-]+: |BREAKING|(?:Closes|Fixes|Resolves) #).+)*)",
    re.MULTILINE,
)
_NOTHING = re.compile(
    r"(?im)\W*(?:(?:none|n/?a|nothing|no|nope|false)\b(?: *(?:[.,;(!-]|$)| known| breaking)"
    r"|there (?:are|is) no(?:ne| breaking)|not applicable)|#"
)
_BANG = re.compile(
    r"(?m)(?:\A\w+|^[ \t*-]{0,8}(?:feat|fix|refactor|perf|chore|build|revert|deps|docs|style))"
    r"(?:\([^()\n]*\)!|!(?:\([^()\n]*\))?)[:：] *(\S.*)"
)
# A tag in the title, a release tool's trailer, or a pull request template's ticked box.
_DECLARED = re.compile(
    r"(?m)\A.*(?:(?:[\[(]|\*\*)breaking(?:[ -]change)?[\])*]|semver-major\b|💥|:boom:)"
    r"|^(?:\+?sem-?ver: (?:major|breaking|api-break)|changelog: removed)$"
    r"|\[x\] \W{0,4}breaking change|breaking change\?[\s*-]{0,20}(?:\[x\] )?yes\b(?! ?/)"
)

_GONE = r"(?:drop(?:s|ped)?|remov(?:e|es|ed|al of)|delet(?:e|es|ed))"
_RUNTIME = r"(?:c?python|py|pypy|node(?:\.?js)?|ruby|php|java|jdk|go|rust|django|rails|\.net)"
_MINIMUM = rf"(?:msrv|(?:(?:minimum|required|supported) )+(?:version of )?{_RUNTIME})(?: version)?"
_NAME = r"(?:`?--[\w-]+|`?[\w.]+\(\)|`(?![^`]*\.(?:py|[jt]s|rs|cfg|toml|txt|md|json|yml)`)[\w.]+`)"
# The words between a verb and its object. After a preposition, the object is another one.
_GAP = r"(?:(?!(?:from|in|on|to|for|of|when|with|about|that|by|at|after|as)\b)[^\s;]+ ){0,4}?"
_WITHDRAWAL = re.compile(
    r"(?:^[\s*-]*|[:,;\]] |-- |(?<!drag) and |^(?:this|we) (?:\w+ )?)"
    rf"(?:{_GONE} {_GAP}(?:support(?:$|[.,;]| \(| (?:for|of|and|from|in)\b)|deprecated|public)"
    rf"|{_GONE} (?:eol |end.of.life )?(?:{_RUNTIME} ?(?:[v<]?=? ?\d|versions)|\d\.\d+(?:$| \())"
    rf"|{_GONE} .{{1,80}}(?: per deprecation| was deprecated)|expire[sd]? (?:\S+ )?deprecation"
    rf"|(?:{_GONE}|renam(?:e|es|ed)) (?:the )?(?:\w+ )?{_NAME}(?!`? from)"
    rf"|{_GONE} the (?:v\d api|\w+ module)"
    rf"|stop(?:s|ped)? (?:supporting|exporting)|no longer supports?\b|move \S+ to eol"
    rf"|requires? (?:at least )?{_RUNTIME} ?(?:>=? ?)?v?\d"
    rf"|(?:raise|bump|increase|update)(?:s|e?d)? (?:the )?{_MINIMUM}(?:\.?$| \(| to | from ))"
    rf"|(?:`|\(\)|method|option|function) (?:is|has been) (?:now )?(?:removed|no longer accepted)"
    rf"|(?:is|are) no longer supported(?! by)|{_MINIMUM} is now|\d (?:or \w+ )?is now required"
    r"|\bthis (?:\w+ )?is (?:[\w()]+ ){0,3}(?:breaking change|backwards?[ -]incompatible)"
)
# Here "not" and "will" are no hedge.
_WARNING = re.compile(r"this (?:\w+ )?(?:is not backwards?[ -]compat|will break (?:callers|users))")
_HEDGE = re.compile(
    r"\b(?:no(?! longer)|not|non|never|without|avoid\w*|whether|if|when|would|will|plan\w*|warn\w*"
    r"|because|since|prepar\w+)\b|n't|^deps:"
)
_INSIDES = re.compile(
    r"\b(?:private|internal|unused|duplicate|redundant|tests?|ci|matrix|tox|travis|workarounds?|usages?"
    r"|dependenc\w+|docs?|comments?|readme|warnings?|calls?|imports?|tags?)\b"
    r"|[ `.]_[a-z]|print\(|\?$"
)
_REASSURANCE = re.compile(r"non-?breaking|still works?|continues? to work|as an? (?:\w+ )?alias")
_ADVICE = re.compile(r"\binstead\b|^(?:Use|Replace|Call|Switch|Upgrade)\b")

_SECURITY_TAG = re.compile(
    r"(?m)\A(?:sec(?:urity)?(?:\(.*?\))?!?:|fix\(sec(?:urity)?\)|.*?\[security\]|🔒|:lock:)"
    r"|^changelog: security$"
)
_SECRET = r"(?:credentials?|passwords?|secrets?|api keys?|authori[sz]ation headers?)"
_WEAKNESS = re.compile(
    r"\b(?:security[ -](?:fix|issue|bug|hole|flaw|patch|problem|risk|release|advisory)"
    r"|vulnerable to|vulnerability\b|(?:fix|patch|address)\w* (?:\S+ ){0,3}vulnerabilities"
    r"|exploitable|an attacker (?:can|could|to)\b|(?:specially|maliciously)[ -]crafted"
    r"|denial[ -]of[ -]service|(?:potential|possible|prevent|fix) (?:dos|csrf)\b(?! token| line)"
    r"|(?:dos|timing|csrf|replay) attack|constant[ -]time compar|session fixation"
    r"|(?:sql|command|shell|header|crlf|template|html|code|log)[ -]injection|unsafe deseriali"
    r"|path[ -]traversal|directory traversal (?:attack|via|in)|(?:remote|arbitrary) code execution"
    r"|privilege escalation|prototype pollution|request smuggling|open redirect|zip slip"
    r"|(?:auth\w*|sandbox) (?:bypass|escape)|cross-site scripting|(?:xss|ssrf|xxe|rce|redos)\b"
    rf"|(?:heap|buffer)[ -]overflow|use[ -]after[ -]free|leak\w* (?:\S+ ){{0,2}}{_SECRET}\b)"
)
_ONLY_A_MENTION = re.compile(
    r"(?<!content.)\bsecurity polic|\bscan(?:ner|ning)|\bfalse[ -]positive|\breport(?:ing)? an? "
    r"|(?:\bnot?|n't) (?:(?:an?|known|thought|to|be) )*(?:affect|exploitable|vulnerab|security)"
    r"|\btypos?\b|\bregression (?:in|from|after)\b|\b(?:ignore|suppress) (?:cve|ghsa|rustsec)"
)
# Tried first, because a range may hold thousands of messages and most have none of these.
_MAY_BREAK = re.compile(
    "drop|remov|delet|renam|support|break|compat|requir|minim|msrv|expi|expo|no l|eol"
)
_MAY_SECURE = re.compile(
    "secur|vulner|exploit|attack|craft|denial|dos|csrf|compar|fixat|inject|deseri|travers|execut"
    "|escala|pollut|smuggl|open red|slip|bypass|sandbox|cross-s|xss|ssrf|xxe|rce|overflow|free|leak"
)


def undecorated(subject: str) -> str:
    """The subject from its label or verb on. The gitmoji that raise a flag stay."""
    return subject[found.end() :] if (found := _DECORATION.match(subject)) else subject


def own_words(body: str) -> str:
    """The body without quotations, code, sign-offs and a pull request template's leavings."""
    return _QUOTED.sub(lambda quoted: quoted["note"] or "", body).strip()


def sentences(subject: str, body: str = "") -> list[str]:
    """The subject, then each sentence or bullet of the body on one line."""
    found = (" ".join(each.split()) for each in _SENTENCE_END.split(body))
    return [
        each if len(each) < _LONGEST_SENTENCE else each[:_LONGEST_SENTENCE].rsplit(" ", 1)[0]
        for each in filter(None, (subject, *found))
    ]


def section_of(*phrases: str) -> str:
    """By the first of `phrases` that starts with a telling word."""
    found = next(filter(None, (_SECTION.match(each.lower()) for each in phrases)), None)
    return OTHER if not found else FIXES if found["fix"] else FEATURES


def is_plain_merge(subject: str) -> bool:
    return bool(_GIT_MERGE.match(subject))


def is_forward_port(subject: str) -> bool:
    """Whether this carries over what another branch has already released."""
    return bool(_PORT.match(subject.lower()))


def is_release(subject: str) -> bool:
    return bool(_RELEASE.fullmatch(subject.lower()))


def is_housekeeping(title: str) -> bool:
    """Whether it names a chore and says nothing else, as "Fix typos" does."""
    return mentions_chore(title) and not re.sub(
        rf"\b(?:{_CHORE}|{_FILLER})\b|\W", "", title.lower()
    )


def mentions_chore(title: str) -> bool:
    return bool(re.search(rf"\b{_CHORE}\b", title.lower()))


def is_about_support(words: str) -> bool:
    return bool(words and re.search(rf"support|msrv|\b{_RUNTIME}(?![a-z])", words.lower()))


def marked_breaking(subject: str, body: str) -> list[str]:
    """The words of each marker put there on purpose: a footer, a `!` or a tag."""
    message = f"{subject}\n\n{body}"
    lower = message.lower()
    if not re.search("!|break|action req|incompat|major|: removed|💥|:boom:", lower):
        return []
    footers = (" ".join(match["words"].split()) for match in _FOOTER.finditer(message))
    stated = [words or subject for words in footers if not _NOTHING.match(words)]
    return stated or _BANG.findall(message) or [subject] * bool(_DECLARED.search(lower))


def withdrawal(subject: str, body: str) -> list[str]:
    """A sentence that drops support or removes an API, with any advice that follows it."""
    message = f"{subject}\n{body}".lower()
    if not _MAY_BREAK.search(message) or _REASSURANCE.search(message):
        return []
    found = sentences(subject, body)
    for index, sentence in enumerate(found):
        lower = sentence.lower().replace("``", "`")
        if _WARNING.match(lower):
            return [sentence]
        said = _WITHDRAWAL.search(lower)
        # The bullets of a branch mostly remove what an earlier bullet added.
        if not said or (index and sentence[0] in "*-" and not re.search(r"support", said[0])):
            continue
        rest = re.split(r"[,;]| (?:and|because|since|as) ", lower[said.end() :])[0]
        if not _HEDGE.search(lower[: said.end()]) and not _INSIDES.search(said[0] + rest):
            advice = filter(_ADVICE.search, found[index + 1 : index + 3])
            return [" ".join([sentence.lstrip("*- "), *advice])]
    return []


def weakness(subject: str, body: str) -> str:
    """A security tag, or a sentence that names a weakness as more than a denial or a mention."""
    message = f"{subject}\n{body}".lower()
    if _SECURITY_TAG.search(message) and not _ONLY_A_MENTION.search(subject.lower()):
        return subject
    for sentence in sentences(subject, body) if _MAY_SECURE.search(message) else ():
        lower = sentence.lower()
        adds = re.match(r"feat\b(?!.*\b(?:fix|prevent|protect|mitigat|harden))", lower)
        if _WEAKNESS.search(lower) and not _ONLY_A_MENTION.search(lower) and not adds:
            return sentence.lstrip("*- ")
    return ""


def advisories(subject: str, body: str) -> tuple[str, ...]:
    """The advisories that a message names, other than to say that they do not apply."""
    if not (named := advisories_in(f"{subject}\n{body}")):
        return ()
    mentions = filter(_ONLY_A_MENTION.search, map(str.lower, sentences(subject, body)))
    dismissed = advisories_in(" ".join(mentions))
    return tuple(each for each in named if each not in dismissed)
