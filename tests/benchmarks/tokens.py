"""Count the tokens that really go to a chat model, beside LangChain's stock SQL agent.

    python tests/benchmarks/tokens.py [--tokenizer tokenizer.json]

Both talk to a loopback server that is scripted to make no mistakes, so this measures context and
says nothing of accuracy. Input and output both count, tool schemas and summaries included. The
data is the synthetic demo chain. Exits with 1 if a target is missed.
"""

import argparse
import json
import sys
import tempfile
import warnings
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from statistics import mean

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from assistant.bootstrap import open_runner
from assistant.engine.chat_model.context import clipped, compact
from assistant.engine.chat_model.writer import SUMMARY_TOKENS
from assistant.settings import Settings

sys.path.append(str(Path(__file__).parents[2]))
from tests.engine.chat_model.server import ModelServer, Says, calls

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
TODAY = date(2030, 3, 6)
LAST_WEEK = {"start": "2030-02-25", "end": "2030-03-03"}
WEEK = "{start}..{end}".format(**LAST_WEEK)
TOKENS_A_MESSAGE = 4
MOST_A_TURN, MOST_GROWTH, MOST_SHARE = 2200, 1.2, 0.25
PRODUCTS = [
    "LM1301",
    "LM1205",
    "LM1113",
    "LM1503",
    "LM1515",
    "LM1707",
    "LM2103",
    "LM2209",
    "LM1404",
]
STORES = ["SUZ", "WUX", "NGB", "SZX", "FOS", "CTU", "CKG"]


@dataclass(frozen=True)
class Ask:
    """A question, the plan that answers it, and the SQL that answers it."""

    en: str
    zh: str
    plan: Says
    sql: str = ""


def ten_questions(sku, store):
    """{p} and {s} are the product's and the store's names."""
    product, place = [f"product={sku}"], [f"location={store}"]
    stock = "FROM stock JOIN products p USING (sku) JOIN locations l ON l.code = location"
    sold = "FROM sales JOIN products p USING (sku) JOIN locations l ON l.code = location"
    week = "date BETWEEN '{start}' AND '{end}'".format(**LAST_WEEK)
    one, there = f"sku = '{sku}'", f"location = '{store}'"
    return [
        Ask(
            "How many {p} do we have?",
            "{p}还有多少？",
            calls("query", figures=["on_hand"], filters=product),
            f"SELECT sum(on_hand) {stock} WHERE {one}",
        ),
        Ask(
            "And at {s}?",
            "{s}呢？",
            calls("query", figures=["on_hand"], filters=product + place),
            f"SELECT sum(on_hand) {stock} WHERE {one} AND {there}",
        ),
        Ask(
            "How many did it sell there last week?",
            "那边上周卖了多少件？",
            calls("query", figures=["units"], filters=product + place, period=WEEK),
            f"SELECT sum(quantity) {sold} WHERE {one} AND {there} AND {week}",
        ),
        Ask(
            "Show {p} stock by location",
            "{p}各个地点的库存",
            calls("query", figures=["on_hand"], filters=product, by=["location"]),
            f"SELECT l.name, on_hand {stock} WHERE {one}",
        ),
        Ask(
            "Who supplies it?",
            "它的供应商是谁？",
            calls("query", figures=["product.supplier"], filters=product),
            f"SELECT supplier FROM products WHERE {one}",
        ),
        Ask(
            "Top 5 sellers at {s} last week",
            "{s}上周销量前5的商品",
            calls(
                "query",
                figures=["units"],
                by=["product"],
                filters=place,
                period=WEEK,
                order="most",
                limit=5,
            ),
            f"SELECT p.name, sum(quantity) n {sold} WHERE {there} AND {week} "
            "GROUP BY sku ORDER BY n DESC LIMIT 5",
        ),
        Ask(
            "What is running low at {s}?",
            "{s}哪些商品库存不足？",
            calls("query", where=["low"], filters=place),
            f"SELECT p.name, on_hand - reserved {stock} "
            f"WHERE {there} AND on_hand - reserved <= reorder_point LIMIT 10",
        ),
        Ask(
            "Which purchase orders are overdue?",
            "哪些采购单逾期了？",
            calls("query", where=["overdue"]),
            'SELECT "order", supplier, promised FROM purchase_orders '
            f"WHERE received IS NULL AND promised < '{TODAY}' LIMIT 10",
        ),
        Ask(
            "What is the stock at {s} worth?",
            "{s}的库存货值是多少？",
            calls("query", figures=["stock_value"], filters=place),
            f"SELECT sum(on_hand * unit_cost) {stock} WHERE {there}",
        ),
        Ask(
            "What was the revenue at {s} last week?",
            "{s}上周的销售额是多少？",
            calls("query", figures=["revenue"], filters=place, period=WEEK),
            f"SELECT sum(revenue) {sold} WHERE {there} AND {week}",
        ),
    ]


def conversation(turns, language, catalogue, policy):
    """With `policy`, every tenth question is about the documents, which no SQL can answer."""
    for n in range(turns // 10):
        sku, store = PRODUCTS[n % len(PRODUCTS)], STORES[n % len(STORES)]
        asks = ten_questions(sku, store)
        if policy:
            texts = ("Within how many days can unopened goods be returned?", "多久盘点一次？")
            asks[8] = Ask(*texts, calls("documents", text=texts[language == "zh"]))
        names = {
            "p": catalogue.name("product", sku, language),
            "s": catalogue.name("location", store, language),
        }
        yield from ((getattr(ask, language).format(**names), ask) for ask in asks)


class Meter:
    def __init__(self, server, tokenizer_file):
        self.server, self.tokenizer = server, Tokenizer.from_file(tokenizer_file).compile()

    def read(self):
        """The tokens since the last reading."""
        texts, messages = [], 0
        for body, says in self.server.answers:
            messages += len(body["messages"])
            texts += [compact(body["tools"])] if "tools" in body else []
            for message in body["messages"]:
                made = (call["function"] for call in message.get("tool_calls", ()))
                texts += [message["content"] or "", *(f["name"] + f["arguments"] for f in made)]
            texts += [says.text, *(n + json.dumps(a, ensure_ascii=False) for n, a in says.calls)]
        self.server.answers.clear()
        return sum(len(self.tokenizer.encode(t).ids) for t in texts) + TOKENS_A_MESSAGE * messages


def copy_from_prompt(body):
    """A faultless writer: it quotes the first passage, or fills a summary with questions."""
    prompt = body["messages"][-1]["content"]
    if "<passages>" in prompt:
        passage = prompt.partition("[1] ")[2].partition(": ")[2].splitlines()[0]
        return Says(f"{passage.partition('. ')[0].partition('。')[0]} [1]")
    lines = [line for line in prompt.splitlines() if not line.startswith("<")]
    return Says(clipped(" ".join(reversed(lines)), SUMMARY_TOKENS - 1))


def run_assistant(runner, meter, script):
    """Each turn's tokens, reply text and calls before the reply."""
    thread, turns = f"thread {id(script)}", []
    meter.server.otherwise = copy_from_prompt
    for question, ask in script:
        meter.server.will(ask.plan)
        exchange = runner.run(question, thread, runner.new_turn())
        runner.background.wait()
        faults = [each for each in exchange.trace if each["event"] == "fault"]
        assert not faults and exchange.reply.status == "answered", (
            question,
            faults,
            exchange.reply,
        )
        trace = runner.transcript.read(thread, last=1)[0].trace
        assert not any(each.get("problem") for each in trace), (question, "a draft was refused")
        turns.append((meter.read(), exchange.reply.text, exchange.reply.usage.model_calls))
    runner.erase(thread)
    return turns


def run_stock_agent(url, meter, script, answers):
    """At its cheapest: it reads the schema once, skips its query checker, and never retries."""
    warnings.simplefilter("ignore")
    from langchain.agents import create_agent
    from langchain_community.agent_toolkits import SQLDatabaseToolkit
    from langchain_community.agent_toolkits.sql.prompt import SQL_PREFIX
    from langchain_community.utilities import SQLDatabase
    from langchain_openai import ChatOpenAI
    from langgraph.checkpoint.memory import InMemorySaver

    server, tables = meter.server, ["products", "locations", "stock", "sales", "purchase_orders"]
    model = ChatOpenAI(model="scripted", base_url=server.url, api_key="none", streaming=True)
    database = SQLDatabase.from_uri(url, include_tables=tables)
    agent = create_agent(
        model,
        SQLDatabaseToolkit(db=database, llm=model).get_tools(),
        system_prompt=SQL_PREFIX.format(dialect="SQLite", top_k=10),
        checkpointer=InMemorySaver(),
    )
    server.will(
        calls("sql_db_list_tables", tool_input=""),
        calls("sql_db_schema", table_names=", ".join(tables)),
    )
    for (question, ask), answer in zip(script, answers, strict=True):
        server.will(calls("sql_db_query", query=ask.sql), Says(answer))
        state = agent.invoke({"messages": [question]}, {"configurable": {"thread_id": "one"}})
        assert not state["messages"][-2].text.startswith("Error"), state["messages"][-2].text
    return meter.read()


def measure(runner, meter, language):
    catalogue = runner.services.reader.catalogue
    script = list(conversation(100, language, catalogue, policy=True))
    turns = run_assistant(runner, meter, script)
    tokens = [spent for spent, _, _ in turns]
    plain = {made for (_, _, made), (_, ask) in zip(turns, script, strict=True) if ask.sql}

    script = list(conversation(20, language, catalogue, policy=False))
    turns = run_assistant(runner, meter, script)
    ours = sum(spent for spent, _, _ in turns)
    url = runner.services.storage.data.url
    theirs = run_stock_agent(url, meter, script, [text for _, text, _ in turns])
    growth, share = tokens[99] / tokens[9], ours / theirs
    print(f"{language}: {mean(tokens):.0f} tokens a turn over 100 turns (at most {MOST_A_TURN})")
    print(f"    model calls for a plain data question: {sorted(plain)}")
    print(
        f"    turn 100 / turn 10: {tokens[99]} / {tokens[9]} = {growth:.2f} (at most {MOST_GROWTH})"
    )
    print(f"    20 turns / stock SQL agent: {ours} / {theirs} = {share:.3f} (at most {MOST_SHARE})")
    return (
        mean(tokens) <= MOST_A_TURN
        and plain == {1}
        and growth <= MOST_GROWTH
        and share <= MOST_SHARE
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokenizer", help=f"A tokenizer.json. Default: that of {TOKENIZER}.")
    tokenizer = parser.parse_args().tokenizer or hf_hub_download(TOKENIZER, "tokenizer.json")
    print("Both sides are scripted to make no mistakes.")
    with tempfile.TemporaryDirectory() as home, closing(ModelServer()) as server:
        model = {"model": "openai:scripted", "base_url": server.url}
        with closing(open_runner(Settings(home=home, today=TODAY, **model))) as runner:
            met = [measure(runner, Meter(server, tokenizer), language) for language in ("en", "zh")]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
