"""The capstone's tokens beside the all-agent pipelines' and one agent's, on the stand-in.

python -m tests.benchmarks.notes_cost [REPO FROM TO]

Without a range, each figure is the mean of the sample releases.
"""

import sys

from helpers import kit, releases
from helpers.commands.notes import PATTERNS
from helpers.models import stand_in
from helpers.releases.git import read_release

if __name__ == "__main__":
    span = sys.argv[1:]
    ranges = [read_release(*span)] if span else [*map(releases.sample, releases.SAMPLES)]
    for pattern in (*PATTERNS, "one agent"):
        with kit.Meter() as meter:
            for release in ranges:
                if pattern in PATTERNS:
                    releases.release_notes(release, stand_in(), pattern)
                else:
                    releases.changelog(stand_in())(releases.task_for(releases.trimmed(release)))
        print(f"{pattern:10} {meter.tokens / len(ranges):8,.0f} tokens")
