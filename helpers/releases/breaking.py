"""How commit messages say that a change breaks something.

Each function returns the words that say so, or "". Prose is matched in lower case, and only after
a plain search for its keywords, because a range may hold thousands of messages.
"""

import re

from helpers.releases.messages import sentences

_FOOTER = re.compile(
    r"^[ \t*#-]{0,8}(?:⚠\ufe0f? *)?"
    r"(?:BREAKING(?:[ _-]CHANGES?)?\**(?::|[ \t]*$| - )|\ABREAKING CHANGE (?!footer)"
    r"|(?i:(?:breaking(?:[ -]changes?)?|incompatible change)\**:)"
    r"|(?<=# )(?i:breaking changes?)$|ACTION REQUIRED:)"
    r"[\s*]*(?P<words>.*(?:\n(?![*#-]+ |[\w-]+: |BREAKING|(?:Closes|Fixes|Resolves) #).+)*)",
    re.MULTILINE,
)
_NOTHING = re.compile(
    r"\W*(?:(?:none|n/?a|nothing|no|nope|false)\b(?: *(?:[.,;(!-]|$)| (?:known|expected|breaking))"
    r"|there (?:are|is) no(?:ne| breaking)|not applicable)|#",
    re.IGNORECASE | re.MULTILINE,
)
_BANG = re.compile(
    r"(?:\A\w+|^[ \t*-]{0,8}(?:feat|fix|refactor|perf|chore|build|revert|deps|docs|style|ci|test))"
    r"(?:\([^()\n]*\)!|!(?:\([^()\n]*\))?): *(\S.*)",
    re.MULTILINE,
)
_TAG = re.compile(r"(?:[\[(]|\*\*)breaking(?:[ -]change)?[\])*]|semver-major\b|💥|:boom:")
# The trailers of release tools, and a pull request template's ticked box or answered question.
_DECLARED = re.compile(
    r"^(?:\+?sem-?ver: (?:major|breaking|api-break)|changelog: removed)$"
    r"|\[x\] \W{0,4}breaking change|breaking change\?[\s*-]{0,20}(?:\[x\] )?yes\b(?! ?/)",
    re.MULTILINE,
)

_KEYWORDS = (
    *("drop", "remov", "delet", "renam", "support", "break", "compatib", "requir", "minimum"),
    *("msrv", "exporting", "expire", "no longer", " eol", "end-of-life"),
)
_LEAD_IN = re.compile(
    r"[\s*-]*(?:\[[^\]]*\] *|[^\w\s`]{1,2} |:\w+: |[\w./#-]+(?:\([^()]*\))?: +"
    r"|pep \d+: |(?:fixed|refs) #\d+.{0,20}? -- ){0,4}"
    r"(?:(?:this|it|we)(?: (?:commit|change|patch|pr|release))? (?:have )?)?"
    r"(?:(?:also|now|finally|officially|completely|fully) )*"
)
_GONE = r"(?:drop(?:s|ped|ping)?|remov(?:e|es|ed|ing|al of)|delet(?:e|es|ed))"
_PLATFORM = (
    r"(?:c?python|py|pypy|node(?:\.?js)?|ruby|php|java|jdk|go|rust|django|rails|\.net|ie|ios"
    r"|android|macos|windows|postgres(?:ql)?|mysql|numpy|react|angular|typescript)"
)
_API = (
    r"(?:apis?|methods?|functions?|class(?:es)?|param(?:eter)?s?|arg(?:ument)?s?|kwargs?|options?"
    r"|flags?|endpoints?|(?:sub)?commands?|propert(?:y|ies)|attributes?|settings?|alias(?:es)?"
    r"|modules?|exports?)"
)
_NAME = r"(?:`?--[\w-]+`?|`?[\w.]+\(\)`?|`\w+\.(?!(?:py|js|cfg|toml|txt|md|json|ya?ml)`)[\w.]+`)"
_MINIMUM = (
    r"(?:msrv|python.requires|requires-python"
    rf"|(?:(?:minimum|required) )+(?:supported )?(?:version of )?{_PLATFORM})"
)
# The words between a verb and its object. After a preposition, the object is another one.
_GAP = r"(?:(?!(?:from|in|on|to|for|of|when|with|about|that|by|at|after|as)\b)\S+ ){0,4}?"
_AFTER_ANOTHER_CLAUSE = r"(?:.{0,80}?(?:,|;|(?<!drag) and) )?"

# Wording that is about users on its face.
_WITHDRAWAL = re.compile(
    rf"{_AFTER_ANOTHER_CLAUSE}(?:(?:{_GONE}|end(?:s|ed)?|discontinue[sd]?) {_GAP}"
    r"support(?:$|[.,;]| \(| (?:for|of|and|from|in)\b)"
    rf"|{_GONE} (?:eol|end.of.life) {_PLATFORM}|{_GONE} (?:all |old |expired )?deprecations\b"
    rf"|{_GONE} (?:the )?{_PLATFORM} ?[v<]?=? ?\d|drop(?:s|ped)? compatibility with"
    rf"|{_GONE} {_GAP}(?:(?:long-|previously-)?deprecated|public)\b(?! (?:calls?|keys?)\b)"
    rf"|{_GONE} .{{1,60}} from the public (?:api|interface)"
    r"|(?:stop(?:s|ped)? supporting|no longer supports?)\b"
    rf"|{_GONE} .{{1,80}}(?: per deprecation|(?:,| was| were| been) deprecated (?:in|since)\b)"
    r"|expire[sd]? (?:\S+ ){0,3}deprecations?\b|move \S+ to (?:eol|end-of-life)\b"
    rf"|requires? (?:at least )?{_PLATFORM}(?: version)? ?(?:>=? ?)?v?\d"
    rf"|(?:raise|bump|increase|update)(?:s|e?d)? (?:the |our )?{_MINIMUM}(?: version)?"
    r"(?:$|\.$| \(| (?:to|from)\b| [v>=]*\d)"
    r"|drop(?:s|ped)? (?:eol )?\d\.\d+(?:$|\.$|,| \(| and )|stop(?:s|ped)? exporting)"
)
# Wording that is just as often about a project's insides.
_REMOVAL = re.compile(
    rf"{_GONE} (?:the )?(?:old |legacy |obsolete )?{_NAME}(?:$|[.,;]| \(| and | in favou?r )"
    rf"|renam(?:e|es|ed) (?=`|--){_NAME} to "
    rf"|(?:{_GONE}|renam(?:e|es|ed)) {_GAP}{_API}"
    r"(?:$|[.,;:]| [(`'\"]| (?:and|from|to|in favou?r) | \S*[_.(]\S+)"
)
_STATEMENT = re.compile(
    r"(?:\bno longer (?:supported|supports|exported|part of the public)\b"
    r"|\bsupport (?:for .{1,50}? )?(?:is|was|has been) (?:now )?(?:dropped|removed)"
    rf"|(?:`|\(\)|\b{_API}) (?:is|are|has been|have been|was|were) (?:now )?(?:removed|renamed)"
    rf"(?! from (?!the public))|(?:`|\(\)|\b{_API}) (?:is|are) no longer (?:available|accepted)"
    rf"|^(?:the )?{_MINIMUM} (?:version )?is now\b)(?! by | upstream| (?:in|on|since) )"
    rf"|^{_PLATFORM} \d\S*(?: or \w+)? is now required"
    r"|\b(?:this|it|which) (?:\w+ )?(?:is|are|introduces?|contains?) (?:[\w()]+ ){0,3}"
    r"(?:breaking[ -](?:api )?change|backwards?[ -]incompatible)"
    r"|^backwards?[ -]incompatible|\bbreaks (?:backwards?[ -]compat|the (?:public )?api\b)"
)
# Here "not" and "will" are no hedge.
_WARNING = re.compile(
    r"this (?:\w+ )?(?:is not backwards?[ -]compatible"
    r"|(?:will break|breaks) (?:\w+ )?(?:callers|users|clients|code that)\b)"
)
_HEDGE = re.compile(
    r"\b(?:no(?! longer)|not|non|never|without|avoids?|avoiding|nothing|whether|if|when|once|would"
    r"|will|might|plans?|future|eventually|later|before|prepar\w+|todo|upcoming)\b|n't"
)
_QUESTION = re.compile(r"\?\W*$|breaking change\?")
_ASIDE = re.compile(r"\b(?:because|since|as|that|warn\w*|note about|mention\w*|document\w*)\b")
_INSIDES = re.compile(
    r"\b(?:private|internal(?:ly)?|tests?|testing|ci|matrix|workflows?|workarounds?|hacks?|docs?"
    r"|comments?|docstrings?|documentation|readme|warnings?|unreleased|mentions?|usages?|unused"
    r"|lint\w*|makefile|tox|duplicate)\b|[ `.]_[a-z]"
)
_TIDYING = re.compile(
    r"\b(?:unneeded|unnec+es+ary|useless|redundant|duplicated|dead|helpers?|debug|stray|leftover"
    r"|extra|extraneous|superfluous|references?|typos?|imports?|local|temporary|compiler|no-?op"
    r"|unreachable|empty|invalid|incorrect|wrong|erroneous|static|type|css|html)\b|\bprint\(|\.log\("
    r"|\b(?:when|if|before|after|while)\b"  # What the program removes as it runs.
)
_REASSURANCE = re.compile(
    r"non-?breaking|no(?:t an?)? breaking|still works?|continues? to work|as an? (?:\w+ )?alias"
    r"|no (?:functional|behaviou?r(?:al)?) change|(?:never|not yet|not) (?:been )?released"
)
_ADVICE = re.compile(r"\binstead\b|^(?:Use|Replace|Call|Switch|Upgrade)\b")


def marker(subject: str, body: str) -> str:
    """A marker put there on purpose: a footer, a `!` or a tag, also inside a squashed body."""
    message = f"{subject}\n\n{body}"
    lower = message.lower()
    if any(map(lower.__contains__, ("breaking", "action required", "incompatible change"))):
        footers = (" ".join(match["words"].split()) for match in _FOOTER.finditer(message))
        if stated := [words for words in footers if not _NOTHING.match(words)]:
            return " ".join(dict.fromkeys(stated)).strip() or subject
    if "!" in message and (bang := _BANG.search(message)):
        return bang[1]
    if any(map(lower.__contains__, ("break", ": major", ": removed"))) and _DECLARED.search(lower):
        return subject
    return subject if _TAG.search(subject.lower()) else ""


def prose(subject: str, body: str, strict: bool = False) -> str:
    """A sentence that drops support or removes an API, and any advice that follows it.

    `strict` leaves out the wording that might be about the project's insides.
    """
    message = f"{subject}\n{body}".lower()
    if not any(map(message.__contains__, _KEYWORDS)):
        return ""
    strict = strict or bool(_REASSURANCE.search(message))
    found = sentences(subject, body)
    for index, sentence in enumerate(found):
        # The bullets of a squashed body mostly remove what an earlier bullet added.
        casual = index > 0 and (sentence[0] in "*-" or not re.search(r"`|\(\)| --|^This", sentence))
        if _breaks(sentence.lower(), strict or casual):
            advice = filter(_ADVICE.search, found[index + 1 : index + 3])
            return " ".join([sentence.lstrip("*- "), *advice])
    return ""


def is_about_support(words: str) -> bool:
    return bool(re.search(rf"support|msrv|\b{_PLATFORM}(?![a-z])|^drop \d", words.lower()))


def _breaks(sentence: str, strict: bool) -> bool:
    if not any(map(sentence.__contains__, _KEYWORDS)) or _QUESTION.search(sentence):
        return False
    sentence = sentence.replace("``", "`")
    if _WARNING.match(sentence):
        return True
    clause = _LEAD_IN.sub("", sentence, count=1)
    withdrawal = _WITHDRAWAL.match(clause)
    if found := withdrawal or (not strict and _REMOVAL.match(clause)):
        rest = re.split(r"[,;]| (?:and|because|since|as) ", clause[found.end() :])[0]
        if _HEDGE.search(found[0]) or _INSIDES.search(found[0] + rest):
            return False
        return bool(withdrawal) or not _TIDYING.search(found[0] + rest)
    if statement := _STATEMENT.search(sentence.lstrip("*- ")):
        said = statement.string[: statement.end()]
        aside = _ASIDE.search(said) and "breaking" not in statement[0]
        return not (aside or _HEDGE.search(said) or _INSIDES.search(said))
    return False
