"""Staff send a proposal to the managers, and one of them decides it, once."""

import pytest
from sqlalchemy import text

from assistant.engine.core.errors import PassingFault
from assistant.engine.core.plan import Request
from assistant.engine.mentions.commands import Command, read_command
from tests.agent.test_confirm import MOVE
from tests.scripted import COPIES, Chat, Planner

ANN = {"user": "ann", "may_confirm": False}


class Office:
    """Ann, who is staff, has sent MOVE as request 1. Bo is a manager."""

    def __init__(self, library):
        self.data = library.services.storage.data
        self.staff = Chat(library, planner=Planner(MOVE))
        self.manager = Chat(library, "another", Planner(COPIES))
        self.before = self.staff.copies("B01", "RIV")
        self.proposal = self.ann("Move two")
        self.sent = self.ann(self.proposal.options[0])

    def ann(self, message):
        return self.staff.say(message, **ANN)

    def bo(self, message, **turn):
        return self.manager.say(message, user="bo", **turn)

    def set_central(self, copies):
        with self.data.write() as connection:
            connection.execute(text(f"UPDATE copies SET copies = {copies} WHERE branch = 'CEN'"))

    @property
    def moved(self):
        return self.staff.copies("B01", "RIV") - self.before


@pytest.fixture
def office(library):
    return Office(library)


def test_a_request_waits_is_approved_once_and_its_sender_sees_by_whom(office):
    assert office.proposal.options == ["Send for approval", "Cancel"]
    assert ("request 1" in office.sent.text, office.moved) == (True, 0)
    assert "already sent" in office.ann("Send for approval").text
    listed = office.bo("Is anything waiting for my approval?")
    assert listed.text.startswith("1 request is waiting")
    assert office.proposal.text.splitlines()[0] in listed.text
    assert listed.options == ["Approve request 1", "Reject request 1"]
    assert (office.bo("approve it").status, office.moved) == ("answered", 2)
    for again in listed.options:
        reply = office.bo(again)
        assert (reply.status, office.moved) == ("declined", 2)
        assert "the change was made" in reply.text
    assert "from ann was approved by bo on 2025-06-18" in office.ann("my requests").text


def test_a_rejection_keeps_its_reason_and_is_final(office):
    assert "2 册" in office.bo("有什么待审批的").text
    assert office.bo("驳回申请1，下周再说").status == "answered"
    assert "原因：“下周再说”" in office.ann("我的申请批了吗").text
    assert (office.bo("Approve request 1").status, office.moved) == ("declined", 0)


def test_a_request_is_checked_again_and_waits_on_if_it_cannot_be_met(office):
    office.set_central(1)
    assert "cannot be approved" in office.bo("show request 1").text
    assert (office.bo("Approve request 1").status, office.moved) == ("declined", 0)
    office.set_central(50)
    assert (office.bo("Approve request 1").status, office.moved) == ("answered", 2)


def test_staff_cannot_decide_or_see_anothers_and_only_the_sender_withdraws(office):
    assert office.ann("Approve request 1").text.startswith("Only a manager")
    for message in ("show request 1", "withdraw request 1"):
        assert office.bo(message, may_confirm=False).text == "I can't find request 1."
    assert office.bo("withdraw request 1").status == "declined"
    assert "withdrawn by ann" in office.ann("cancel request 1").text
    assert (office.bo("Approve request 1").status, office.moved) == ("declined", 0)


def test_a_planner_cannot_approve(office, library):
    forged = Request(tool="confirm", arguments={"verb": "approve", "numbers": [1]})
    reply = Chat(library, "another", Planner(forged)).say("Deal with what is left")
    assert (reply.status, office.moved) == ("fallback", 0)


def test_a_yes_from_staff_sends_it_and_there_is_a_limit(office, monkeypatch):
    monkeypatch.setattr("assistant.engine.domain.approvals.MOST_WAITING", 2)
    replies = [office.ann(each) for each in ("Move two", "yes") * 2]
    assert ("request 2" in replies[1].text, replies[3].status) == (True, "declined")
    assert office.bo("approve requests 1 and 2").status == "declined"
    assert office.bo("approve request 99").text == "I can't find request 99."
    assert ([row[0] for row in office.bo("approvals").tables[-1].rows], office.moved) == ([1, 2], 0)


@pytest.mark.parametrize(
    ("then", "limits"),
    [
        ("yes", {}),
        ("yes", {"proposal_seconds": -1}),
        ("no", {}),
        ("Something else", {"planner": Planner(COPIES)}),
        ("Make it one", {"planner": Planner(MOVE.but(quantity=1))}),
        ("Something else", {"planner": Planner(PassingFault("busy"))}),
    ],
)
def test_after_a_crash_the_next_reply_says_that_the_change_was_made(library, then, limits):
    chat = Chat(library, planner=Planner(MOVE))
    before = chat.copies("B01", "RIV")
    chat.say("Move two")
    waiting = {"pending_action": chat.state["pending_action"]}
    chat.say("yes")
    # As a crash leaves it: the change is committed, and the thread still holds the proposal.
    library.graph.update_state({"configurable": {"thread_id": "t"}}, waiting, as_node="reply")
    said = Chat(library, **limits).say(then).text
    assert "already made" in said
    assert "nothing" not in said.lower()
    assert chat.copies("B01", "RIV") == before + 2


def test_a_yes_whose_reply_was_lost_is_answered_until_the_subject_changes(library):
    Chat(library, planner=Planner(MOVE)).say("Move two")
    said = [Chat(library).say(each).text for each in ("yes", "yes", "yes", "blorp it", "yes")]
    assert ["already made" in each for each in said] == [False, True, True, False, False]


COMMANDS = {
    "please pass this to my manager": ("send",),
    "帮我发给店长审批吧": ("send",),
    "which requests are still waiting?": ("show",),
    "any requests for approval?": ("show",),
    "was request 4 approved": ("show", (4,)),
    "should I approve request 4": ("show", (4,)),
    "申请4批准了吗": ("show", (4,)),
    "approve 4": ("show", (4,)),
    "approve them all": ("show",),
    "approve 7": ("approve", (7,)),
    "同意第四号申请": ("approve", (4,)),
    "don't approve request 4": ("reject", (4,)),
    "reject request #4 because 20 is plenty": ("reject", (4,), "20 is plenty"),
    "reject request 4: 20 is plenty": ("reject", (4,), "20 is plenty"),
    "reject requests 4, 5": ("reject", (4, 5)),
    "撤回申请4": ("withdraw", (4,)),
    "reject request 4, or should I wait?": None,
    "approve request 4 but only half": None,
    "never approve request 4": None,
    "reject 4": None,
    f"approve request {10**25}": None,
    "cancel 7": None,
    "yes": None,
    "who has to approve it": None,
    "is there an approval for 5000": None,
    "do I need approval": None,
    "需要经理审批吗": None,
    "不要发给经理": None,
}


def test_only_a_plain_command_decides_a_request(library):
    tokenise = library.services.reader.scanner.lexicon.tokenise
    read = {each: read_command(each, tokenise, [7], proposing=False) for each in COMMANDS}
    assert read == {
        message: parts and Command(**dict(zip(Command.model_fields, parts, strict=False)))
        for message, parts in COMMANDS.items()
    }
    assert read_command("approve", tokenise, [7], proposing=True) is None
