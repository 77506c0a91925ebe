from contextlib import closing
from dataclasses import replace

import pytest
from langchain_core.embeddings import Embeddings

from assistant.agent.runner import Runner
from assistant.bootstrap import open_runner
from assistant.domains.library import DOMAIN
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import Plan, Request
from assistant.engine.domain.validation import validate
from assistant.engine.memory.likeness import Likeness
from assistant.engine.memory.long_term import MOST_MEMORIES


def remember(record, text="", **parts):
    return Request(tool="remember", record=record, text=text, **parts)


WHALE = remember("fact", "big whale", include={"book": ("B01",)})


class Scripted:
    def __init__(self, plan):
        self.fixed, self.seen = plan, []

    def plan(self, conversation, turn):
        self.seen.append(conversation)
        return self.fixed


def run(runner, *steps, user="ana", learned=(), planner=None):
    """A turn whose plan is given, so that these tests hold for either planner."""
    planner = planner or Scripted(Plan(steps=steps, learned=learned))
    scripted = Runner(replace(runner.services, planner=planner), runner.threads)
    return scripted.run("as planned", user, scripted.new_turn(user)).reply


def ask(runner, message, user="ana"):
    return runner.run(message, f"{user} {message}", runner.new_turn(user)).reply


def known(runner, user="ana"):
    return [runner.memories.describe(each, "en") for each in runner.memories.list(user)]


def test_a_name_lasts_across_threads_and_restarts_for_its_user_alone(runner, settings):
    assert run(runner, WHALE).text == "I'll remember: “big whale” means Moby Dick."
    with closing(open_runner(settings)) as later:
        assert (
            ask(later, "how many copies of big whale do we have").text == "11 copies (Moby Dick)."
        )
        assert "Moby" not in ask(later, "how many copies of big whale do we have", "bo").text


def test_a_profile_gives_here_its_meaning(runner):
    run(runner, remember("profile", include={"branch": ("RIV",)}))
    reply = ask(runner, "how many copies of Moby Dick do we have here")
    assert reply.text == "3 copies (Moby Dick, Riverside)."


def test_a_memory_replaces_the_one_that_it_contradicts_and_says_so(runner):
    for text in ("the van day is Monday", "the story day is Monday", "书车是周一来"):
        run(runner, remember("fact", text))
    run(runner, WHALE, remember("fact", "书车是周五来"))
    run(runner, remember("fact", "Big Whales", include={"book": ("B02",)}))
    reply = run(runner, remember("fact", "Van day is now Friday"))
    assert reply.text.endswith("That replaces: “the van day is Monday”.")
    assert known(runner) == [
        "“the story day is Monday”",
        "“书车是周五来”",
        "“Big Whales” means Treasure Island",
        "“Van day is now Friday”",
    ]


def test_a_standing_language_holds_from_its_own_reply_until_it_is_lifted(runner):
    assert run(runner, remember("instruction", "zh", fields=("language",))).language == "zh"
    assert ask(runner, "how many copies of Emma").language == "zh"
    run(runner, remember("instruction", fields=("language",)))
    assert ask(runner, "how many copies of Emma").language == "en"


def test_a_standing_unit_reaches_the_planner(runner):
    run(runner, remember("instruction", unit="case"))
    run(runner, planner=(planner := Scripted(Plan(steps=(Request(tool="recall"),)))))
    assert planner.seen[0].unit == "case"


def test_an_episode_is_written_with_no_word_of_it_in_the_reply(runner):
    episode = WHALE.but(record="episode")
    assert (
        run(runner, Request(tool="say", text="thanks"), learned=(episode,)).text
        == "You're welcome."
    )
    assert known(runner) == ["by “big whale” you meant Moby Dick"]


def test_remembering_leaves_the_subject_as_it_was(runner):
    run(runner, emma := Request(tool="query", measures=("copies",), include={"book": ("B05",)}))
    run(runner, WHALE)
    assert runner.state("ana")["focus"]["request"] == emma.stored()


def test_forgetting_asks_when_in_doubt_and_takes_only_what_was_meant(runner):
    run(
        runner,
        WHALE,
        remember("fact", "van day is Monday"),
        remember("fact", "story day is Friday"),
    )
    doubt = run(runner, Request(tool="forget", text="day"))
    assert (doubt.status, len(known(runner))) == ("clarify", 3)
    (van_day,) = (option for option in doubt.options if "van" in option)
    run(runner, Request(tool="forget", text=van_day))
    run(runner, Request(tool="forget", text="the parking rules"))
    run(runner, Request(tool="forget", include={"book": ("B01",)}))
    assert known(runner) == ["“story day is Friday”"]


def test_nobody_sees_or_erases_anothers_memories(runner):
    run(runner, WHALE)
    for other in ("an", "ana.x", "ANA", "a%"):
        assert "Moby" not in run(runner, Request(tool="recall"), user=other).text
        run(runner, Request(tool="forget"), user=other)
        runner.memories.erase(other, runner.memories.list("ana")[0].id)
    assert len(known(runner)) == 1
    runner.memories.erase("ana")
    assert known(runner) == []


class TwoTopics(Embeddings):
    def embed_query(self, text):
        return [1.0, 0.0] if "van" in text or "lorry" in text else [0.0, 1.0]

    def embed_documents(self, texts):
        return list(map(self.embed_query, texts))


def test_a_fact_is_found_by_meaning(runner):
    run(runner, remember("fact", "van day is Monday"), remember("fact", "tea is free"))
    memories = replace(runner.memories, likeness=Likeness(TwoTopics()))
    assert memories.bearing(memories.list("ana"), "lorry schedule") == ["van day is Monday"]


def test_memory_is_bounded_and_an_episode_goes_first(runner):
    assert run(runner, remember("fact", "x" * 301)).status == "declined"
    runner.memories.add("ana", remember("fact", "the oldest"))
    runner.memories.add("ana", WHALE.but(record="episode"))
    for n in range(MOST_MEMORIES - 1):
        runner.memories.add("ana", remember("fact", f"note {n}"))
    assert [each.kind for each in runner.memories.list("ana")] == ["fact"] * MOST_MEMORIES
    assert run(runner, Request(tool="recall")).tables[0].total_rows == MOST_MEMORIES


@pytest.mark.parametrize(
    "request_",
    [
        remember("profile"),
        remember("fact"),
        remember("episode", "words"),
        remember("secret", "words"),
        remember("instruction", "fr", fields=("language",)),
        remember("fact", "both", include={"book": ("B01", "B02")}),
    ],
)
def test_a_memory_that_is_not_whole_is_an_invalid_plan(request_):
    with pytest.raises(InvalidPlan):
        validate(request_, DOMAIN)


def test_memories_keep_their_order_when_the_clock_steps_back(runner, monkeypatch):
    runner.memories.add("ana", remember("fact", "van day is Monday"))
    monkeypatch.setattr("time.time", lambda: 0.0)
    runner.memories.add("ana", remember("fact", "story day is Friday"))
    assert known(runner) == ["“van day is Monday”", "“story day is Friday”"]
