"""What an author's words say of a change: its kind, and whether it breaks or secures something."""

import re

from helpers.releases.identifiers import advisories_in

FEATURES, FIXES, OTHER = "Features", "Fixes", "Other changes"

LABEL = re.compile(  # Conventional Commits: "fix(cache)!: title".
    r"(?P<type>[A-Za-z-]+)(?:\((?P<scope>[^()\n]*)\))?(?P<bang>!)?[:：] *(?P<title>\S.*)"
)
NUMBERS = re.compile(r" \(#\d+\)(?: \(#\d+\)){0,3}$")  # As GitHub adds to a request's title.
# A backport's "[5.0.x]", a ticket, a gitmoji or Azure's "Merged PR 12:", before the real subject.
_DECORATION = re.compile(
    r"^(?:\[[\w./ -]{0,30}\d\.[\dx]+\] *|\[?[A-Z]{2,10}-\d+\]?:? +|Merged PR \d+: "
    r"|(?![💥🔒]|:boom:|:lock:)(?:[^\w\x00-\x7f]{1,4} *|:\w+: +)){1,4}"
)
_QUOTED = re.compile(
    r"<details>.*?(?:</details>|\Z)|<blockquote>.*?(?:</blockquote>|\Z)|<!--.*?(?:-->|\Z)"
    r"|^(?:```.*?(?:^```|\Z)|(?:Bumps \[|updated-dependencies:).*?(?=^\* |\Z)"
    r"|(?:>|[ *-]{0,8}\[ \]|[\w-]{1,30}-[Bb]y: |Change-Id: |-{3,}$|#\t|# Conflicts:)[^\n]*)",
    re.DOTALL | re.MULTILINE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z`])|\n[ \t]*(?:\n|(?=[*-] ))")
_LONGEST_SENTENCE = 500  # What runs on for longer is a pasted log.

_SECTION = re.compile(
    r"(?:(?P<fix>(?:bug ?|hot)?fix|bug|correct|handle|prevent|avoid|stop|resolve|don't|do not)"
    r"|feat(?:ure)?|enh|add|allow|support|implement|introduce|new)(?:e?s|e?d)?\b"
)
_VERSION = r"v?\d+\.\d[\w.+-]*"
MERGE = re.compile(
    r"(?i)merged? (?:branch '|commit '|remote-|tag '|tags |from \S+$"
    r"|\S+ (?:branch |back )?(?:in)?to (?:main|master|dev\w*|trunk|stable|next|\S*\d\S*)$)"
    rf"|(?:bring|sync) {_VERSION}.{{0,40}} (?:in)?to ma"
)
RELEASE = re.compile(  # It names a version or a release, in these words and no others.
    rf"(?i)(?=.{{,80}}$)(?=.*{_VERSION}|(?=.*(?:release|version)).*(?:bump|prep|changelog))"
    rf"(?:\w+(?:\(\w+\))?: )?(?:\[.*\]$|{_VERSION}|\W|\b(?:release[ds]?|version|bump(?:ed)?|start"
    r"|for|to|the|and|prep(?:are|aring)?|next|update|set|tag|changelog|history|add|notes|post"
    r"|number|cut)\b)*+|(?:\w+: )?bump \w+ version\.?|(?:\w+ )?release \S+ v?\d+\.\d+\.\d+"
)
CHORE = re.compile(
    r"(?i:\b(?:typos?|spelling|lint\w*|clippy|mypy|pyright|ruff|fmt|formatting|whitespace|tests?|ci"
    r"|docs?|docstrings?|comments?|readme|changelog|dependencies|deps)\b)"
)
HOUSEKEEPING = re.compile(  # It names a chore and says nothing else, as "Fix typos" does.
    rf"(?i)(?=.*{CHORE.pattern})(?:{CHORE.pattern}|\W|\b(?:fix\w*|update\w*|bump|add|run|clean|up"
    r"|address|review|remaining|more|some|a|the|new|in|and|for|build|dev|type"
    r"|(?:error|warning|finding|failure|issue)s?)\b)*+"
)

_FOOTER = re.compile(
    r"(?m)^[ \t*#_-]{0,8}(?:⚠\ufe0f? *)?(?:BREAKING(?:[ _-]CHANGES?)?\**(?:[:：]|[ \t]*$| - )"
    r"|(?i:breaking(?:[ -]changes?)?\**[:：]|(?<=# )breaking changes?$))"
    r"[\s*]*(.*(?:\n(?![*#-]+ |[\w-]+: |BREAKING|(?:Closes|Fixes|Resolves) #).+)*)"
)
NOTHING = re.compile(
    r"(?i)\W*(?:none|n/?a|nothing|no)\b(?: *[.,;(!]|$| -| known| break| change| yet)|#"
    r"|\W*\[(?:commits|full changelog)\]"
)
_BANG = re.compile(
    r"(?m)^(?:\A\w+|[ \t*-]{0,8}(?:feat|fix|refactor|perf|chore|build|revert|deps|docs|style))"
    r"(?:\([^()\n]*\)!|!(?:\([^()\n]*\))?)[:：] *(\S.*)"
)
_DECLARED = re.compile(  # A tag in the title, or a release tool's trailer.
    r"(?m)\A.*(?:(?:[\[(]|\*\*)breaking(?:[ -]change)?[\])*]|semver-major\b|💥|:boom:)"
    r"|^(?:\+?sem-?ver: (?:major|breaking|api-break)|changelog: removed)$"
)
_WITHDRAWAL = re.compile(
    r"(?:^[\s*-]*|[:,;\]] |-- |(?<!drag) and |^(?:this|we) (?:\w+ )?)"
    r"(?:no longer supports?\b|(?:drop(?:s|ped)?|remove[sd]?) "
    # A few words may come before the verb's object, but no preposition.
    r"(?:(?!(?:from|in|on|to|for|of|when|with|about|that|by|at|after|as)\b)[^\s;]+ ){0,4}?"
    r"(?:support(?:$|[.,;]| \(| (?:for|of|and|from|in)\b)|deprecated"
    r"|public (?:api|helper|method|function)|`*--\w|`*[a-z][\w.]*\(\)`* (?:method|function)))"
    r"|^(?:note that )?this (?:\w+ )?is an? (?:\S+ )?breaking change"
)
_BREAKS_NO_USER = re.compile(  # The project's insides, or a break that it mends or adapts to.
    r"\b(?:private|internal|unused|tests?|ci|usages?|calls? to|dependenc\w+|docs?)\b|\?$|^document"
    r"|deprecated (?:\S+ ){,2}calls?\b(?!`)|support for (?:\S+ ){1,2}requirement|^fix.{,5}regres"
    r"|\b(?:fix|resolv|undo|adapt|work\w* ?around|compatib\w+ with|caused by)\w* "
    r"(?:(?!(?:is|are|as|be|by|with|but) )[\w`][^\s:;]* ){,10}(?<!, )(?<!, a )(?:breaking|incompat)"
)
_ADVICE = re.compile(r"\binstead\b|^(?:Use|Replace|Call|Switch|Upgrade)\b")

_WEAKNESS = re.compile(
    r"^(?:sec(?:urity)?(?:\(.*?\))?!?:|fix\(sec(?:urity)?\)|🔒|:lock:|changelog: security$)"
    r"|\[security\]|\b(?:security[ -](?:fix|issue|bug|hole|flaw|patch|problem|risk|release|improv)"
    r"|vulnerability\b(?! disclos)|(?:fix|patch|address)\w* (?:\S+ ){0,3}vulnerabilities"
    r"|an attacker (?:can|could|to)\b|(?:specially|maliciously)[ -]crafted|denial[ -]of[ -]service"
    r"|(?:potential|possible|prevent|fix) (?:dos|csrf|directory traversal)\b(?! token| line| order)"
    r"|(?:sql|command|shell|header|crlf|html|code|log)[ -]injection|path[ -]traversal"
    r"|code execution|prototype pollution|request smuggling|response splitting|open redirect"
    r"|buffer[ -]over(?:flow|-?read)|(?:dos|timing) (?:attack|vector)|decompression bomb"
    r"|session fixation|unsafe deseriali|privilege escalation|auth\w* bypass|use[ -]after[ -]free"
    r"|vulnerable to|cross-site scripting|(?:xss|ssrf|xxe|redos)\b"
    r"|leak\w* (?:\S+ ){0,3}(?:credential|password))"
)
_ONLY_A_MENTION = re.compile(
    r"(?<!content.)\bsecurity polic|\bscan(?:ner|ning)|\bfalse[ -]positive|\breport(?:ing)? an? "
    r"|(?:\bnot?|n't) (?:(?:a[ns]?|known|thought|treated|to|be) )*(?:affect|exploita|vulner|securi)"
    r"|\btypos?\b|\bregression (?:in|from|after)\b|\b(?:ignore|suppress) (?:cve|ghsa|rustsec)"
    r"|^(?:\S+: )?add (?:\S+ ){,2}note to readme|security fixes are not"
    r"|^feat\b(?!.*\b(?:fix|prevent|protect|mitigat|harden|cve-|ghsa-))"
)
# A changelog speaks only of what users will notice, so these words count there as well.
_RUNTIME = r"(?:c?python|pypy|node\S*|j?ruby|php|go|rustc?|java|jdk|elixir)\W{,5}v?\d"
_ENTRY_BREAKS = re.compile(
    r"(?:^|\bbut\b)(?:(?!\b(?:no(?! longer)|not|non|without|will|about|avoids?|revert|relax)\b).)*?"
    r"\b(?:breaking(?:[\]:*)]| (?:\S+ )?change)|(?:is|be|\w+ly) breaking|bc(?:.break| warn|\]|:)"
    r"|backwards?.incompatib|incompatible (?:\S+ )?change|breaks? (?:\S+ )?compatib|msrv\b"
    rf"|no longer (?:\w+ly )?support|drop(?:s|ped|ping)? (?:\S+ ){{,4}}(?:support\b|{_RUNTIME})"
    rf"|minim(?:um|al) (?:\S+ ){{,3}}version|(?:requires?|at least|minimum) {_RUNTIME}"
    rf"|{_RUNTIME}.{{,20}} required|`+ (?:\w+ )?(?:ha\w+|is|are|was|were) (?:now |been )*removed"
    r"|^remove[ds]? (?:the )?(?:`+[^`\s]+`+(?:$|[.,]| \()|(?:\S+ ){1,2}(?:class|method|option)))"
)
_ENTRY_SECURES = re.compile(
    r"vulnerab(?!ility disclos)|\b(?:advisory|cve|attack(?! surface)|exploit|malicious|spoofing)"
    r"|\bcrafted|prevent (?:\S+ ){,2}injection|(?:control|allowlist|firewall|sandbox) bypass"
)
# Tried first, because a range may hold thousands of messages and most have none of these.
MAY_FLAG = re.compile(
    "!|break|major|💥|:boom|drop|remov|no longer|sec|🔒|:lock|vulner|attack|craft"
    "|denial|dos|csrf|inject|travers|execut|pollut|smuggl|open red|overfl|cross-s|xss|ssrf|xxe|leak"
    "|fixation|deseri|escalat|bypass|free|splitt|over-?r|bomb|ghsa-|cve-|go-2"
)


def bare(subject: str) -> str:
    """The subject from its label or verb on, without its number. Gitmoji that raise a flag stay."""
    return NUMBERS.sub("", _DECORATION.sub("", subject))


def own_words(body: str) -> str:
    """The body without quotations, code, sign-offs and a pull request template's leavings."""
    return _QUOTED.sub("", body).strip()


def sentences(text: str) -> list[str]:
    """Each sentence or bullet on one line."""
    found = (" ".join(each.split()) for each in _SENTENCE_END.split(text))
    return [each[:_LONGEST_SENTENCE] for each in found if each]


def section_of(*phrases: str) -> str:
    """By the first of `phrases` that starts with a telling word."""
    found = next(filter(None, (_SECTION.match(each.lower()) for each in phrases)), None)
    return OTHER if not found else FIXES if found["fix"] else FEATURES


def marked_breaking(message: str) -> list[str]:
    """The words of each marker put there on purpose: a footer, a `!` or a tag."""
    subject = message.partition("\n")[0]
    footers = (" ".join(words.split()) for words in _FOOTER.findall(message))
    stated = [words or subject for words in footers if not NOTHING.match(words)]
    return stated or _BANG.findall(message) or [subject] * bool(_DECLARED.search(message.lower()))


def withdrawal(message: str, words: re.Pattern[str] = _WITHDRAWAL) -> list[str]:
    """A sentence that drops support or removes something public, with any advice after it."""
    found = sentences(message)
    for index, sentence in enumerate(found):
        if words.search(sentence.lower()) and not _BREAKS_NO_USER.search(sentence.lower()):
            advice = filter(_ADVICE.search, found[index + 1 : index + 3])
            return [" ".join([sentence.lstrip("*- "), *advice])]
    return []


def entry_breaks(heading: str, text: str) -> bool:
    gone = re.match(r"(?i)remov|deleted|drop", heading) and "dependenc" not in text[:40]
    if gone or re.search(r"(?i)(?<!non.)break|incompatib|\bbc\b", heading):
        return not text.lower().startswith(("deprecate ", "deprecated "))
    return bool(marked_breaking(text) or withdrawal(text) or withdrawal(text, _ENTRY_BREAKS))


def entry_secures(heading: str, text: str) -> bool:
    labelled = re.match(r"(?i)\S{,12} ?security(?:\\?[\]*]|:[ *])", text)
    named = _ENTRY_SECURES.search(text.lower()) and not _ONLY_A_MENTION.search(text.lower())
    return bool("security" in heading.lower() or labelled or named or any(weakness(text)))


def weakness(message: str) -> tuple[str, tuple[str, ...]]:
    """The first sentence that names a weakness, and the advisories, unless only in passing."""
    meant = [each for each in sentences(message) if not _ONLY_A_MENTION.search(each.lower())]
    named = next((each for each in meant if _WEAKNESS.search(each.lower())), "")
    return named.lstrip("*- "), advisories_in(" ".join(meant))
