"""How commit messages say that a change breaks something or fixes a vulnerability.

Each function returns the words that say so, or "". The patterns are lower case, and each costly
one stands behind a plain search for its keywords, because a range may hold thousands of messages.
"""

import re
from collections.abc import Iterator

CONVENTIONAL = re.compile(
    r"(?P<type>[A-Za-z]+)(?:\((?P<scope>[^()\n]*)\))?(?P<bang>!)?: *(?P<title>\S.*)"
)

_FOOTER = re.compile(
    r"^[ \t*#>-]*(?:BREAKING(?:[ _-]CHANGES?)?\**(?::|[ \t]*$| - )|(?i:breaking[ -]changes?\**:))"
    r"[\s*]*(?P<words>.*(?:\n(?![*-] |[\w-]+: |BREAKING|(?:Closes|Fixes|Resolves) #).+)*)",
    re.MULTILINE,
)
_NOTHING = re.compile(
    r"\W*(?:(?:none|n/?a|nothing|no|nope|false)\b(?: *(?:[.,;(!-]|$)| (?:known|expected|breaking))"
    r"|there (?:are|is) no(?:ne| breaking)|not applicable)",
    re.IGNORECASE | re.MULTILINE,
)
_BANG = re.compile(r"^[ \t*-]*[A-Za-z]+(?:\([^()\n]*\)!|!(?:\([^()\n]*\))?): *(\S.*)", re.MULTILINE)
_BREAKING_TAG = re.compile(
    r"[\[(]breaking(?:[ -]change)?[\])]|^breaking(?:[ -]change)?(?::| -)|^\w+\(breaking\)"
    r"|\bsemver-major\b|^(?:💥|:boom:)|^api!?: *(?:remove|rename|drop)"
)

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z`])|\n\s*\n|\n(?=\s*[*-] )")
_LEAD_IN = re.compile(
    r"[\s*-]*(?:\[[^\]]*\] *|[\w./#-]+(?:\([^()]*\))?: +|(?:fixed|refs) #\d+.{0,20}? -- )*"
    r"(?:(?:this|it|we)(?: (?:commit|change|patch|pr|release))? )?"
    r"(?:(?:also|now|finally|officially|completely|fully) )*"
)
_UNSURE = re.compile(
    r"\b(?:no|not|non|never|without|avoids?|avoiding|nothing|whether|if|would|will|might|plans?"
    r"|future|eventually|later|before|prepar\w+|todo|upcoming)\b|n't"
)

_GONE = r"(?:drop(?:s|ped|ping)?|remov(?:e|es|ed|ing)|delet(?:e|es|ed))"
_PLATFORM = (
    r"(?:c?python|py|pypy|node(?:\.?js)?|ruby|php|java|jdk|go|rust|django|rails|\.net|ie|ios"
    r"|android|macos|windows|postgres(?:ql)?|mysql|numpy|react|angular|typescript)"
)
_API = (
    r"(?:apis?|methods?|functions?|class(?:es)?|param(?:eter)?s?|arg(?:ument)?s?|kwargs?|options?"
    r"|flags?|endpoints?|(?:sub)?commands?|propert(?:y|ies)|attributes?|settings?|alias(?:es)?"
    r"|modules?|exports?)"
)
# The words between a verb and its object: a preposition there means that the object is another.
_GAP = r"(?:(?!(?:from|in|on|to|for|of|when|with|about|that|by|at|after|as)\b)\S+ ){0,4}?"
_REMOVAL = re.compile(
    rf"(?:.{{0,80}}?(?:,|;| and) )?(?:{_GONE}|end(?:s|ed)?|discontinue[sd]?) {_GAP}"
    r"(?:support|compatibility)(?:$|[.,;]| for | of | with | \(| and | from | in )"
    rf"|{_GONE} (?:eol |the )?{_PLATFORM} ?[v<]?=? ?\d"
    rf"|{_GONE} {_GAP}(?:(?:long-|previously-)?deprecated|public)\b(?! (?:calls?|use|usages?|key))"
    rf"|{_GONE} (?:the )?(?:`?--[\w-]+`?|`?[\w.]+\(\)`?)(?:$|[.,;]| \(| and | in favou?r )"
    rf"|(?:{_GONE}|renam(?:e|es|ed)) {_GAP}{_API}(?:$|[.,;:]| [(`'\"]| (?:and|from|to|in favou?r) "
    r"| \S*[_.(]\S+)"
    r"|(?:stop(?:s|ped)? supporting|no longer supports?)\b"
    rf"|(?:requires?|(?:raise|bump|increase)[sd]? (?:the )?minimum(?: \w+)?) {_PLATFORM}"
    r"(?: version)?(?: to)? ?(?:>=? ?)?v?\d"
)
_STATEMENT = re.compile(
    r"\bno longer (?:supported|supports?|exported|part of the public)\b"
    r"|\bsupport (?:for .{1,50}? )?(?:is|was|has been) (?:now )?(?:dropped|removed)"
    rf"|(?:`|\(\)|\b{_API}) (?:is|are|has been|have been) (?:now )?(?:removed|renamed)"
    r"|\b(?:is|are|introduces?|contains?) (?:\w+ ){0,3}breaking[ -](?:api )?change"
    r"|(?:^|\b(?:is|are) (?:an? )?)backwards?[ -]incompatible"
    r"|\bbreaks? (?:backwards?[ -]compat|the (?:public )?api\b)"
)
_NOT_PUBLIC = re.compile(
    r"\b(?:unused|unneeded|unne[c]+es+ary|useless|redundant|duplicated?|dead|private|internal(?:ly)?"
    r"|helpers?|tests?|testing|ci|matrix|workarounds?|hacks?|comments?|docs?|docstrings?"
    r"|documentation|warnings?|debug|stray|leftover|extraneous|superfluous|unreleased|mentions?"
    r"|references?|typos?|lint\w*|imports?|local|temporary|compiler|no-?op|unreachable)\b"
    r"|[ `.]_[a-z]"
)
_BREAKING_WORDS = re.compile(
    "drop|remov|delet|renam|support|break|incompatib|requir|minimum|no longer|compatibility"
)

_PRIVATE_FORK = re.compile(r"^[ *]*merge (?:commit from fork|pull request from ghsa-)", re.M)
_SECURITY_TAG = re.compile(r"^(?:sec|security)(?:\(.*?\))?!?:|^\w+\(security\)|\[security\]|^🔒")
_WEAKNESS = re.compile(
    r"\bsecurity[ -](?:fix|issue|bug|hole|flaw|patch|problem|risk|release|vulnerabilit)"
    r"|\bvulnerab(?:le to|ilit(?:y|ies))\b|\bredos\b|\bdenial[ -]of[ -]service|\bdos (?:attack|vector)"
    r"|\b(?:sql|command|shell|code|header|crlf|template|html|script|ldap|log|argument)[ -]injection"
    r"|\b(?:path|directory)[ -]traversal|\b(?:remote|arbitrary) (?:code|command) execution"
    r"|\barbitrary file (?:read|write|overwrite)|\bprivilege escalation|\bprototype pollution"
    r"|\b(?:request|response) (?:smuggling|splitting)|\bopen redirect|\btiming attack|\bzip slip"
    r"|\b(?:auth\w*|sandbox) (?:bypass|escape)|\bcross-site scripting|\b(?:xss|ssrf|xxe|rce)\b"
    r"|\bcsrf (?:attack|bypass)|\b(?:heap|buffer)[ -]over(?:flow|read)|\buse[ -]after[ -]free"
    r"|\b(?:credentials?|passwords?|secrets?) (?:leak|disclosure|exposure)|\binformation disclosure"
    r"|\bleak\w* (?:of |the )?(?:\S+ )?(?:credentials|passwords?|secrets)|\bdecompression bomb"
)
_SECURITY_WORDS = re.compile(
    "secur|vulnerab|dos|denial|injection|traversal|arbitrary|execution|escalation|pollution|smuggl"
    "|splitting|redirect|attack|slip|bypass|escape|scripting|xss|ssrf|xxe|rce|overflow|overread"
    "|free|leak|disclosure|exposure|bomb"
)
_DENIED = re.compile(
    r"(?:\b(?:not?|nor)|n't) (?:(?:a|an|known|real|really|actually|considered|currently|be) )*$"
    r"|\bnon-$|(?:\bnot|n't) (?:affected|impacted|exploitable|vulnerable)"
)
_ABOUT_SECURITY = re.compile(
    r"\b(?:polic(?:y|ies)|scan\w*|report(?:ing)? (?:an? |of )?(?:security|vulnerab)\w*"
    r"|false[ -]positives?|badge|not affected|unaffected|does not affect"
    r"|vulnerability (?:report\w*|database|disclosure|alerts?|check\w*))\b"
)


def breaking_marker(subject: str, body: str) -> str:
    """A marker put there on purpose: a footer, a `!` or a tag, also inside a squashed body."""
    message = f"{subject}\n\n{body}"
    if "breaking" in message.lower():
        footers = (match["words"] for match in _FOOTER.finditer(message))
        if stated := [words for words in footers if not _NOTHING.match(words)]:
            return " ".join(" ".join(dict.fromkeys(stated)).split()) or subject
    if "!" in message and (bang := _BANG.search(message)):
        return bang[1]
    return subject if _BREAKING_TAG.search(subject.lower()) else ""


def breaking_prose(subject: str, body: str) -> str:
    """A sentence that drops support or removes an API, and the advice that follows it."""
    if not _BREAKING_WORDS.search(f"{subject}\n{body}".lower()):
        return ""
    sentences = list(_sentences(subject, body))
    for index, sentence in enumerate(sentences):
        # The bullets of a squashed body mostly remove what an earlier bullet added.
        if _breaks(sentence.lower(), tentative=sentence.startswith("* ")):
            advice = [
                later
                for later in sentences[index + 1 : index + 3]
                if re.search(r"\binstead\b|^(?:Use|Replace|Call|Switch|Upgrade)\b", later)
            ]
            return " ".join([sentence.lstrip("*- "), *advice])
    return ""


def security_marker(subject: str) -> str:
    """A security tag, or the subject that GitHub gives to a merge from an advisory's fork."""
    lower = subject.lower()
    return subject if _PRIVATE_FORK.match(lower) or _SECURITY_TAG.search(lower) else ""


def security_prose(subject: str, body: str) -> str:
    """A sentence that names a weakness, unless it denies one or is about process."""
    if not _SECURITY_WORDS.search(f"{subject}\n{body}".lower()):
        return ""
    for sentence in _sentences(subject, body):
        lower = sentence.lower()
        found = _WEAKNESS.search(lower)
        if found and not _DENIED.search(lower[: found.start()]) and not only_mentions(lower):
            return sentence.lstrip("*- ")
    return ""


def only_mentions(text: str) -> bool:
    """Whether security comes up as process (a policy, a scanner) or as "we are not affected"."""
    return bool(_ABOUT_SECURITY.search(text.lower()))


def _breaks(sentence: str, tentative: bool) -> bool:
    if not _BREAKING_WORDS.search(sentence):
        return False
    lead_in = _LEAD_IN.match(sentence)
    clause = sentence[lead_in.end() if lead_in else 0 :]
    if removal := _REMOVAL.match(clause):
        if tentative and not re.search(rf"support|deprecated|public|\b{_PLATFORM}\b", removal[0]):
            return False
        first_clause = re.split(r"[,;]| and | because | since | as ", clause[removal.end() :])[0]
        return not _NOT_PUBLIC.search(removal[0] + first_clause) and not _UNSURE.search(
            removal[0].replace("no longer", "")
        )
    if statement := _STATEMENT.search(clause):
        before = clause[: statement.end()].replace("no longer", "")
        return not _UNSURE.search(before) and not _NOT_PUBLIC.search(before)
    return False


def _sentences(subject: str, body: str) -> Iterator[str]:
    yield subject
    for sentence in _SENTENCE_END.split(body):
        if words := sentence.split():
            yield " ".join(words)
