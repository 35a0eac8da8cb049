"""Estimate what each lesson costs a learner on Claude Sonnet: python -m tests.benchmarks.live_cost

Each lesson runs once on the loopback Bedrock server, live samples included. That server answers as
the stand-in does, so the calls are the lesson's own and the lengths of the replies are not real.
"""

import pandas as pd

import tests.offline  # noqa: F401  Dummy keys, and none of the user's settings.
from helpers.kit import dollars, list_price
from tests.lessons import LESSONS
from tests.live.bedrock_server import BedrockServer
from tests.live.lesson_runs import run_live


def bill(lesson):
    with BedrockServer() as server:
        run_live(lesson, server.env)
    return {
        "calls": len(server.billed),
        "tokens": sum(usage["totalTokens"] for usage in server.billed),
        "usd": sum(dollars(usage, list_price()) for usage in server.billed),
    }


if __name__ == "__main__":
    bills = pd.DataFrame(map(bill, LESSONS), index=[lesson.stem for lesson in LESSONS])
    bills.loc["all"] = bills.sum()
    print(bills.astype({"calls": int, "tokens": int}).round(3).to_string())
