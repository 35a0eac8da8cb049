"""Measure the local model's invalid moves for lesson 11: python -m tests.live.invalid_moves"""

import datetime
import json
import os

from helpers.horcrux.probe import count_invalid
from helpers.kit import Meter
from helpers.models import course_model, use_model
from helpers.models.providers import ollama_version
from helpers.paths import DATA
from tests.live import local_model

REPLY_TOKENS = 300

if __name__ == "__main__":
    with local_model.serving() as address, Meter() as meter:
        os.environ.update(OLLAMA_HOST=address, COURSE_MAX_TOKENS=str(REPLY_TOKENS))
        use_model(f"ollama:{local_model.NAME}")
        counts = count_invalid(course_model())
        version = ollama_version(address)
    cut = sum(call.cut for call in meter.calls)
    result = counts | {
        "model": local_model.WEIGHTS,
        "served_by": f"Ollama {version} on a CPU, default sampling",
        "method": f"The same positions each way, one try each. Replies could be {REPLY_TOKENS} "
        f"tokens long; {cut} of the free ones reached that limit.",
        "measured_on": datetime.date.today().isoformat(),
        "command": "python -m tests.live.invalid_moves",
    }
    text = json.dumps(result, indent=2) + "\n"
    (DATA / "invalid_moves.json").write_text(text, encoding="utf-8")
    print(text, meter)
