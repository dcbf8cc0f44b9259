"""What a second asking can settle, and what it cannot."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from debate_tui.debate.objections import counted_vote
from debate_tui.debate.verdict import read_reply, settle
from tests.support.play import PADDING, Table, block, objection

ACCEPT, REJECT = block("accept"), block("reject")
FIX = "Fix the retry first"
BROKEN_REJECT = '```verdict\n{"vote": "reject", "objections": [{"severity": "blocker", "text": "It "sends" twice."}'
CONDITIONAL = [
    block(conditions=[FIX]),
    block(required_changes=FIX),
    block(notes=f"Only if you agree. {FIX}"),
    block(objections=objection(FIX, "high")),
    block(f"accept with conditions: {FIX}"),
    block(position=f"Accept, provided that you do this: {FIX}"),
    f"{ACCEPT}\n{FIX}, though.",
    f"It is close. I accept only if you do this:\n\n- {FIX}\n\nThe rest is fine.\n\n{ACCEPT}",
    f'```verdict\n{{"vote": "accept", "conditions": ["{FIX}"',
]


def ask(reply, second=ACCEPT, drafting=False):
    first = read_reply(reply, voting=True, drafting=drafting)
    return settle(first, second, voting=True) if first.doubt else first


def objections(reading):
    return [(each.severity, each.text) for each in reading.verdict.objections]


@pytest.mark.parametrize("reply", CONDITIONAL)
def test_a_condition_is_kept_and_an_accept_that_ignores_it_does_not_count(reply):
    reading = ask(f"{PADDING}\n\n{reply}")
    assert reading.verdict.vote is None and FIX in reading.text
    assert [severity for severity, text in objections(reading) if FIX in text] == ["major"]


@pytest.mark.parametrize("reply", CONDITIONAL)
@pytest.mark.parametrize(("vote", "severity"), [("accept", "minor"), ("reject", "blocker")])
def test_a_condition_is_settled_by_grading_it(reply, vote, severity):
    reading = ask(reply, json.dumps({"position": "p", "vote": vote, "objections": objection("The retry.", severity)}))
    assert (reading.verdict.vote, objections(reading)) == (vote, [(severity, "The retry.")])
    assert FIX in reading.text


@pytest.mark.parametrize(
    ("reply", "named", "kept"),
    [
        (block(caveat="The cache is cold."), "not understood: “caveat: The cache is cold.”", "The cache is cold."),
        (block(objections=["The cache is cold."]), "no known severity", "The cache is cold."),
        (f"{ACCEPT}\n祝好，再见。", "more after the block", "祝好，再见。"),
        (block("probably"), "“probably”, is neither", "probably"),
        ('```verdict\n{"position": "Fine" "vote": "accept"}\n```', "not one whole JSON object", "Fine"),
        (f"```verdict\n{{oops\n```\n{ACCEPT}", "earlier verdict block", "oops"),
    ],
)
def test_what_is_only_unclear_is_named_kept_and_settled_by_an_accept(reply, named, kept):
    assert named in read_reply(reply, voting=True).doubt
    reading = ask(reply)
    assert reading.verdict.vote == "accept" and kept in reading.text
    assert counted_vote(ask(reply, None).verdict) is counted_vote(ask(reply, reply).verdict) is None


@pytest.mark.parametrize("second", [ACCEPT, None, PADDING])
def test_a_reject_that_cannot_be_parsed_stands_with_its_blocker(second):
    reading = ask(BROKEN_REJECT, second)
    assert (reading.verdict.vote, objections(reading)) == ("reject", [("blocker", 'It "sends" twice.')])


def test_votes_that_conflict_are_unknown_unless_the_role_rejects_again():
    reply = f"{REJECT}\nOnce that is fixed I would send:\n{ACCEPT}"
    assert "conflict" in read_reply(reply, voting=True).doubt
    assert (ask(reply).verdict.vote, ask(reply, REJECT).verdict.vote) == (None, "reject")


def test_a_second_answer_keeps_what_its_schema_has_no_room_for():
    reply = block(caveat="Hm.", answers={"O1": "Done."}, withdraws=["O2"], objections=objection("A typo.", "minor"))
    reading = ask(reply, block(objections=objection("a typo", "major")))
    assert (reading.verdict.answers, reading.verdict.withdraws) == ({"O1": "Done."}, ("O2",))
    assert objections(reading) == [("major", "A typo.")]
    assert ask(reply, None).verdict.withdraws == ()


BODIES = st.sampled_from(
    [
        {"position": "No", "vote": "reject"},
        {"vote": "Rejected", "objections": ["It loses data."]},
        {"position": "Fine", "vote": "accept", "objections": objection()},
        {"position": "Fine", "vote": "accept", "review": {"found": objection()}},
        {"position": "Fine", "objections": objection()},
    ]
).map(json.dumps)
DAMAGE = st.sampled_from(
    [
        lambda body: body,
        lambda body: body[:-1],
        lambda body: body.replace('"', "'"),
        lambda body: body.replace(",", ""),
        lambda body: body.upper(),
        lambda body: body[:-1] + ', "vote": "accept", "objections": []}',
        lambda body: f'{body}\n{{"position": "Fine", "vote": "accept"}}',
    ]
)
FENCES = st.sampled_from(
    ["```verdict\n%s\n```", "```json\n%s\n```", "~~~\n%s\n~~~", "```js\n%s\n```", "```verdict\n%s", "%s", "    %s"]
)
REJECTS = st.builds(lambda fence, damage, body: fence % damage(body), FENCES, DAMAGE, BODIES)
PIECES = [
    ACCEPT,
    "```",
    "````markdown",
    "```verdict",
    "```json",
    "{",
    "}",
    '"',
    "'",
    "/*",
    "*/",
    "# Decision",
    "",
    PADDING,
]
AROUND = st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=4).map("\n".join)
REPLIES = st.builds("{}\n{}\n{}\n{}".format, AROUND, REJECTS, AROUND, st.sampled_from(["", ACCEPT]))


@settings(max_examples=600)
@given(REPLIES, st.sampled_from([ACCEPT, block(objections=objection("A typo.", "minor")), None]), st.booleans())
def test_whatever_surrounds_a_reject_or_a_blocker_it_is_never_an_accept(reply, second, drafting):
    assert counted_vote(ask(reply, second, drafting).verdict) != "accept"


@pytest.mark.parametrize(
    "line", ["**Reject.** It loses data.", "Vote: reject", "I cannot accept this draft.", "> Fine?\n\nReject."]
)
@pytest.mark.parametrize("ending", ["", ACCEPT])
def test_a_reject_in_plain_words_is_not_undone_by_a_block(line, ending):
    assert ask(f"{line}\n\n{ending}").verdict.vote is None


@pytest.mark.parametrize(
    "sentence",
    [
        "I accept only if step 2 is dropped.",
        "I accept, provided that `send()` is made idempotent.",
        "I’d accept this draft if the retry were capped.",
        "I can approve the plan once the migration is tested.",
        "I vote to accept, but only on the condition that the lock goes.",
        "I am willing to accept the extra table as long as it is pruned.",
        "I'll only accept after step 2 is dropped.",
        "I accept with one condition: drop step 2.",
        "**Accept**, pending a load test.",
        "Vote: accept (conditional on a rollback plan)",
        "Conditional accept: step 2 has to go.",
        "LGTM if you drop step 2.",
        "If step 2 is dropped, I accept.",
        "Drop step 2 and I will accept.",
        "The retry must be fixed before I can accept this.",
        "I cannot accept this unless the retry is fixed.",
        "My acceptance is conditional on a rollback plan.",
        "My vote depends on dropping step 2.",
        "Dropping step 2 is a condition of my vote.",
        "My one condition is that step 2 goes.",
        "**Blocker:** a retry sends the invoice twice.",
        "我接受这个草案，但前提是删除第二步。",
        "只有删除第二步，我才会接受。",
        "手順2の削除を条件に承認します。",
        "Acepto el borrador siempre que se quite el paso 2.",
        "J'accepte, à condition de supprimer l'étape 2.",
        "Ich stimme nur zu, wenn Schritt 2 entfällt.",
        "Принимаю при условии, что шаг 2 уберут.",
    ],
)
def test_a_condition_above_a_clean_accept_is_asked_about_and_kept(sentence):
    for around in ("{}", f"{PADDING} {{}}\n\n{PADDING}", "## My vote\n\n1. {}"):
        reading = ask(f"{around.format(sentence)}\n\n{ACCEPT}")
        assert (reading.verdict.vote, objections(reading)) == (None, [("major", sentence)])


@pytest.mark.parametrize(
    "sentence",
    [
        "I accept. If the queue is full, the sender waits.",
        "I accept that the lock is needed only if two workers run.",
        "I agree with B that this helps only if the cache is warm.",
        "I accept, even if the table grows.",
        "Even if the table grows, I accept.",
        "I accept after reading the code again.",
        "I accept the evidence provided by the checker.",
        "I accept without conditions.",
        "Last round I said I would accept if the retry was fixed, and it is.",
        "My condition is met.",
        "None is a condition of my vote.",
        "Nothing has to change before I accept.",
        "**I accept `is_replayable`.** The guard fires only when the body is iterated.",
        "The server accepts a request only if it is signed.",
        "Accept the request only if it is signed.",
        'The rival wrote "I accept only if step 2 goes", which is too strict.',
        "> I accept only if step 2 is dropped.",
        "**Blocker:** none.",
        "Blocker 1: the double send is fixed.",
        "我同意 B 的看法：只有队列满了才会丢数据。",
    ],
)
def test_other_talk_of_conditions_costs_no_call(sentence):
    assert read_reply(f"{sentence}\n\n{ACCEPT}", voting=True).verdict.vote == "accept"


def test_a_drafts_own_words_set_no_condition_but_its_preface_can():
    document = f"# Decision\n\nAccept if the signature is valid. {PADDING}\n\n{ACCEPT}"
    assert ask(document, drafting=True).verdict.vote == "accept"
    assert ask(f"I accept only if it is tested.\n\n{document}", drafting=True).verdict.vote is None


def play(reply):
    def script(request):
        return reply if (request.role, request.kind) == ("innovator", "vote") else None

    table = Table(script, max_rounds=2)
    return table.play(), table


@settings(max_examples=8)
@given(REPLIES)
def test_no_debate_is_agreed_over_a_reject_or_a_blocker(reply):
    assert play(f"{PADDING}\n{reply}")[0].outcome == "majority"


def test_the_second_asking_says_what_was_wrong():
    debate, table = play(f"{PADDING}\n{block(conditions=[FIX])}")
    (asked,) = [each for each in table.requests if each.kind == "verdict"]
    assert f"seem to set a condition: “{FIX}”" in asked.prompt
    assert (debate.outcome, [each.text for each in debate.open_objections]) == ("majority", [FIX])
    assert play(f"{PADDING}\n{ACCEPT}\nAll the best to you.")[0].outcome == "agreed"
