"""Noticing that a voter's prose makes its accept depend on something, though its block does not say so.

Voters argue about conditions all the time, so a sentence counts only if it is about the voter's own vote.
"""

from __future__ import annotations

import re

from debate_tui.common.text import lines_with

_TEXT = r"(?: (?:it|this)| (?:this|the) (?:\w+ )?(?:draft|text|decision|proposal|design|plan|revision|version))?"
_HELPER = r"(?:would|will|can|could|shall|do|only|still|therefore|gladly|then|now|vote(?: to)?|am(?: \w+ to)?|\w+ to)"
_VERB = r"(?:accept|approv|agree|support|sign(?:ing)? off)(?:e|ing)?\b"
_I_ACCEPT = rf"\bi(?:'d|'ll|'m)?(?: {_HELPER}){{0,3}} {_VERB}"
_LABEL = r"^(?:(?:my |final )?(?:vote|verdict|position)(?: is|:) )?"
_ACCEPTED = rf"{_LABEL}(?:accept(?:ed|ing|able)?|approved?|lgtm|(?:happy|willing|ready|fine) to {_VERB})"
_ACCEPT = rf"(?:{_I_ACCEPT}|{_ACCEPTED})"
_MY_VOTE = r"\bmy (?:accept\w*|approval|vote|support|yes|agreement)\b"
_STRICT = (
    r"(?:only (?:if|once|after|when|with)|provid(?:ed|ing) (?!by|in|to|for|with)\w+|on (?:\w+ )?conditions?"
    r"|(?:as|so) long as|subject to|contingent|conditional(?:ly| on| upon)|with (?:\w+ ){1,2}(?:condition|proviso)s?)\b"
)
_LOOSE = r"(?:if|once(?! again| more)|unless|pending|assuming|as soon as|(?:after|when)(?= .*\b(?:is|are|you)\b))\b"
_LINK = r"[ ,:(—–-]+(?:(?:but|though) )?"
_ENGLISH = (
    rf"{_ACCEPT}{_TEXT}(?: as (?:written|it stands))?{_LINK}(?:{_STRICT}|{_LOOSE})",
    rf"{_I_ACCEPT}(?! that| with)[^;:]{{0,120}} {_STRICT}",
    rf"(?:^|[;:] )(?:but |so )?(?:{_STRICT}|{_LOOSE})[^;]{{0,300}}{_I_ACCEPT}{_TEXT}\W*$",
    rf"\b(?:and|then) i(?:'d|'ll| would| will) {_VERB}{_TEXT}\W*$",
    rf"\bi(?: cannot| can't| won't| will not| do not| don't) {_VERB}{_TEXT} (?:unless|until|without|before)\b",
    rf"{_MY_VOTE} (?:is (?:conditional|contingent|subject)|depends|hinges|(?:holds|stands) {_STRICT})",
    rf"{_LABEL}conditional(?:ly)?[ -](?:accept|approv)|\bi(?: {_HELPER})? conditionally {_VERB}",
    r"^(?:my (?:one |only )?|one )condition(?::| is that)",
    r"^\[?blocker(?: \d+)?(?:\]|:| [—–-]) ",
)
_UNLESS_DENIED = (  # "None is a condition of my vote"
    rf"\b(?:(?:before|until) {_I_ACCEPT}|for me to {_VERB}){_TEXT}(?:\W*$|[,:])",
    rf"\bconditions? (?:of|for|on) (?:{_MY_VOTE}|accept(?:ance|ing)|approval)(?::| is that|\W*$)",
)
_OTHER_LANGUAGES = (
    r"我\w{0,4}(?:接受|同意|赞成|贊成)\w{0,8}[，,]? ?但?(?:前提|条件|條件)是|有(?:条件|條件)地?(?:接受|同意)",
    r"(?:只有|只要|除非).{1,120}我\w{0,2}[才就不]\w{0,2}(?:接受|同意|赞成|贊成)",
    r"(?:条件付きで|を条件に|場合に限り|場合のみ)、?(?:承認|賛成|受け入れ)|조건부로? ?(?:승인|찬성|수락)",
    r"\b(?:acepto|apruebo)\b.{0,40} (?:s[oó]lo si|siempre que|con la condición|a condición)\b",
    r"\b(?:aceito|aprovo)\b.{0,40} (?:desde que|(?:apenas|só|somente) se|com a condição)\b",
    r"\bj'(?:accepte|approuve)\b.{0,40} (?:à condition|sous réserve|(?:seulement|uniquement) si)\b",
    r"\bich (?:akzeptiere|stimme)\b.{0,40} (?:nur(?: zu)?, wenn|sofern|unter der bedingung|vorausgesetzt)\b",
    r"\b(?:принимаю|одобряю|соглас(?:ен|на))\b.{0,40} (?:только если|при условии)",
)
_HINTS = (
    *("accept", "approv", "agree", "support", " off", "lgtm", "my vote", "my yes", "condition", "blocker"),
    *("接受", "同意", "成", "承認", "受け入れ", "조건부", "acept", "aprueb", "aceit", "aprov", "approuv", "akzept"),
    *("stimme", "принима", "одобря", "соглас"),
)
_PAST = r"\bi (?:had )?(?:said|wrote|promised)\b|\b(?:last|previous) (?:round|vote|time)\b|^(?:previously|earlier)\b"
_DENIED = r"\b(?:none|neither|nothing|no|not|isn't|aren't|without)\b.{0,60}(?:\bcondition|\bbefore i\b|\bfor me to\b)"
_OVER = (
    r"\b(?:none|no longer|withdrawn?|(?:is|was|are|now) (?:fixed|resolved|met|addressed))\b|: (?:fixed|resolved|met)\b"
)
_OTHERS_WORDS = r"""`[^`]*`|"[^"]*"|“[^”]*”|「[^」]*」"""
_LONGEST = 2000


def condition_in(prose: str) -> str | None:
    """The first such sentence, with the list that it introduces."""
    for start, end in lines_with(prose, _HINTS):
        if (line := prose[start:end]).lstrip().startswith(">"):
            continue
        for sentence in re.split(r"(?:(?<=[.!?])|(?<=[.!?]\*\*))\s+|(?<=[。！？])", line):
            if lines_with(sentence, _HINTS) and _is_condition(sentence[:_LONGEST]):
                introduces = line.lstrip().startswith("#") or sentence.rstrip("*_ ").endswith((":", "："))
                listed = prose[end : end + _LONGEST].strip().partition("\n\n")[0] if introduces else ""
                return f"{sentence} {listed}".strip("# ")
    return None


def _is_condition(sentence: str) -> bool:
    own = re.sub(_OTHERS_WORDS, "it", sentence.lower().replace("’", "'"))
    own = " ".join(re.sub(r"^[\W\d]*?(?=\[|[^\W\d])|[*_]", "", own).split())
    if re.search(_PAST, own) or (re.match(r"\[?blocker", own) and re.search(_OVER, own)):
        return False
    patterns = (*_ENGLISH, *_OTHER_LANGUAGES, *(() if re.search(_DENIED, own) else _UNLESS_DENIED))
    return any(re.search(pattern, own) for pattern in patterns)
