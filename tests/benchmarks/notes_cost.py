"""The capstone's bill beside lesson 06's shapes, on the stand-in.

python -m tests.benchmarks.notes_cost [REPO FROM TO]

Without a range it runs the samples, which are the only releases with answers to score against.
"""

import sys

from helpers.models import stand_in
from helpers.releases import Expected, contest
from helpers.releases.git import read_release
from helpers.releases.publishing import write_notes

if __name__ == "__main__":
    span = sys.argv[1:]
    releases = {"range": (read_release(*span), Expected())} if span else contest.samples()
    shapes = {**contest.SHAPES, "capstone": contest.Shape(write_notes)}
    table = contest.standings(contest.run_contest(releases, stand_in(), shapes))
    print(table[["calls", "tokens", "usd", *([] if span else ["score"])]])
