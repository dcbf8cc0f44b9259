"""What the words in a verdict, and around it, plainly mean."""

from __future__ import annotations

import re

from debate_tui.common.text import lines_with
from debate_tui.debate.values import Severity, Vote

# Left uncompiled until used, since this module is imported at launch.
_ACCEPT = r"accept(?:ed|s)?|approved?|agreed?|yes|aye|lgtm|\+1|ship it|接受|同意|赞成|承認|aceptar|accepter|akzeptieren"
_REJECT = (
    r"reject(?:ed|s|ion)?|disagree|disapprove|block(?:ed)?|veto|oppose|deny|denied|decline|revise|nay|nack|against"
    r"|request(?:ing)?[ _-]changes|changes[ _-]requested|needs[ _-](?:work|changes|revision)"
    r"|(?:do not|don't|cannot|can't|not)[ _-](?:accept|approve|agree)\w*"
    r"|拒绝|拒絕|反对|否决|不同意|不接受|却下|拒否|rechaz\w+|rejet\w*|ablehnen|abgelehnt"
)
_BLOCKER = r"block(?:er|ing|s)?|critical|fatal|severe|show[ _-]?stopper|must[ _-]fix|p0"
_SEVERITIES: dict[Severity, str] = {
    "blocker": _BLOCKER,
    "major": r"major|medium|moderate|important|significant|serious|warning|should[ _-]fix|p1|p2",
    "minor": r"minor|low|nit(?:pick)?|trivial|info|note|suggestion|cosmetic|optional|non[ _-]?block(?:er|ing)|p3",
}
_PROVISO = (
    r"only (?:if|once|after|when)|provid(?:ed|ing) (?:that|you|the|we)|on (?:the |one )?condition|conditional\w*"
    r"|as long as|so long as|subject to|contingent|unless|with (?:\w+ )?conditions?"
)
_ACCEPT_IF = rf"\baccept\w*[ ,]+(?:but )?(?:if |once |after |pending |assuming |provided |{_PROVISO})"
_COURTESY = (
    r"(?:many )?thanks?(?: you)?(?: all| everyone| for (?:the|your|a) \w+(?: \w+)?| for reading)?|cheers|good luck"
    r"|(?:i )?hope (?:this|that|it) helps|(?:great|good|nice) (?:work|job|debate|discussion)(?: all| everyone)?|done"
    r"|(?:please )?(?:let me know|feel free to ask) if (?:you (?:have|need|want|would like)|there is|there are) "
    r"(?:any |anything )?(?:more |further |other )?(?:questions|else|more|details?|clarification|help)"
    r"|happy to (?:help|discuss|elaborate|clarify)(?: further)?"
)
_REACH = 80


def vote_in(value: object) -> Vote | None:
    """An accept is the bare word. A reject may go on, as in "reject for now"."""
    word = str(value).lower().strip(" \t\n.!*_`\"'✅❌👍👎").removeprefix("i ")
    if re.fullmatch(_ACCEPT, word):
        return "accept"
    return "reject" if word in ("no", "false", "-1") or re.match(rf"(?:{_REJECT})(?![a-z])", word) else None


def severity_in(value: object) -> Severity | None:
    word = str(value).lower().strip(" \t\n.!*_`[]")
    for severity, pattern in _SEVERITIES.items():
        if re.match(rf"(?:{pattern})s?(?:$|[ ]*[(:,]|[ _](?:issue|objection|concern)s?$)", word):
            return severity
    return None


def is_grave(value: object) -> bool:
    """The top of another scale, which may or may not mean a blocker."""
    return re.match(r"(?i)\W*(?:very )?(?:high|urgent|required|mandatory)", str(value)) is not None


def names_conditions(key: str) -> bool:
    pattern = r"condition|proviso|provided|prerequisite|requir|must|only_if|unless|subject_to|contingent|before|pending"
    return re.search(pattern, key) is not None


def accepts_on_condition(text: str) -> bool:
    return re.search(rf"(?i){_ACCEPT_IF}|\bconditional(?:ly)?[ _-]accept", text) is not None


def sets_condition(text: str) -> bool:
    """For a remark beside an accept, where any demand is about that accept."""
    demand = r"must|(?:needs?|ha(?:s|ve)) to be|(?:fix\w*|change\w*) [^.\n]{0,80}(?:first|before)"
    return accepts_on_condition(text) or re.search(rf"(?i)\b(?:{_PROVISO}|{demand})\b", text) is not None


def is_courtesy(text: str) -> bool:
    sentences = (" ".join(re.findall(r"\w+", each)) for each in re.split(r"[.!\n]", text.lower()))
    return not re.search("[❌👎⛔🚫]", text) and all(re.fullmatch(_COURTESY, each) for each in sentences if each)


def is_nothing(value: object) -> bool:
    if isinstance(value, list):
        return all(isinstance(each, str) and is_nothing(each) for each in value)
    nothing = r"|n/a|nothing|(?:none|no (?:blocker|objection|condition|concern|issue)s?)(?: remain\w*| left| found)?"
    return value == {} or (isinstance(value, str) and re.fullmatch(nothing, value.lower().strip(" .-")) is not None)


def block_rejects(body: str) -> bool:
    """Whether a block, however broken, gives a reject as its vote."""
    key = r"(?:vote|verdict|decision|status|recommendation)"
    return re.search(rf"(?i){key}[^\w<]{{1,12}}(?:(?:{_REJECT})(?![a-z])|(?:no|false)[\"',\n}}])", body) is not None


def block_blocks(body: str) -> bool:
    """Whether a block, however broken, names a blocker."""
    graded = rf"(?:severity|priority|level)[^\w<]{{1,12}}(?:{_BLOCKER})\b"
    return re.search(rf"(?i){graded}|\bblockers?[\"']?\s*+:\s*+\[?\s*+[\"'{{-]", body) is not None


def dissent_in(prose: str, *, is_document: bool) -> str | None:
    """The line in which a role rejects outside its block. A document may well reject options, so only JSON counts."""
    patterns = [
        rf"[\"'“]vote[\"'”]\s*+:\s*+[\"'“]?(?:{_REJECT})(?![a-z])",
        r"[\"'“]severity[\"'”]\s*+:\s*+[\"'“]?blocker",
    ]
    if not is_document:
        draft = r"(?: (?:it|this|that)| (?:this|the) (?:draft|text|decision|proposal|design|plan))?"
        ends = r"(?: as (?:written|it stands|is)| yet)?[*_]*+[ ]*+(?:[.!:]|$| until\b| because\b)"
        label = r"(?:(?:my |final )?vote|(?:my|final) verdict)"
        patterns += [
            rf"^[ \t#*_-]*+{label}(?: is|[*_]*+ ?[:=])[^\w<\n]{{0,8}}(?:{_REJECT})\b",
            rf"\A[\s#*_]*+reject{ends}",
            rf"\bI (?:must |still )?(?:vote (?:to )?)?reject{draft}{ends}",
            rf"\bI (?:still )?(?:cannot|can't|do not) (?:accept{draft}{ends}|agree[.!]?\Z)",
        ]
    own = re.sub(r"\A(?:[ \t]*+(?:>.*)?\n)*+", "", prose, count=1).rstrip()
    pattern = re.compile("(?im)" + "|".join(patterns))
    for start, end in lines_with(own, ("vote", "verdict", "severity", "reject", "accept", "agree")):
        line = own[start:end].strip()
        # What follows the line is searched too, since JSON may give the value there.
        found = pattern.search(own, start, end + _REACH)
        if found and found.start() < end and not line.startswith(">"):
            return line
    return None
