"""A made-up repository with a long and untidy history between the tags `from` and `to`."""

import random
import subprocess

WORDS = [
    *("cache", "pool", "retry", "session", "header", "cookie", "proxy", "stream", "redirect"),
    *("timeout", "socket", "parser", "upload", "download", "token", "queue", "worker", "config"),
    *("logger", "schema"),
]
SUBJECTS = {
    "fix({a}): close the {b} when the {c} fails (#{n})": 22,
    "feat({a}): add a {b} limit for each {c} (#{n})": 14,
    "Handle an empty {b} in the {a} {c}": 12,
    "Speed up {a} look-ups in the {b} (#{n})": 8,
    "refactor({a}): split the {b} from the {c}": 10,
    "docs: explain the {a} {b}": 9,
    "test({a}): cover the {b} {c}": 9,
    "Remove unused {a} helper from the {b}": 4,
    "Bump {a}lib from 1.{n}.0 to 1.{n}.1 (#{n})": 11,
    "feat({a})!: rename the {b} option (#{n})": 0.5,
    "Drop support for the old {a} {b} format": 0.3,
    "fix({a}): stop path traversal in the {b} (CVE-0000-{n})": 0.2,
}
BODIES = [
    "",
    "",
    "Fixes #{n}",
    "The {a} kept a reference to the {b} after the {c} had gone, so the next\n"
    "request saw stale state. Reset it on every exit path.\n\nCloses #{n}",
    "* first go at the {a}\n\n* add tests for the {b}\n\n* address review comments\n\n"
    "Co-authored-by: contributor <contributor@example.invalid>",
]
BUMP = "Bumps [{a}lib](https://example.com/{a}lib).\n<details>\n" + "<li>Fix the {b}</li>\n" * 20


def build_repository(folder, commits):
    """About 800 files of 200 lines. A commit edits one to five; one in twenty is a merge."""
    rng = random.Random(commits)
    paths = {
        top: [f"{top}/{a}/{b}.py" for a in WORDS for b in rng.sample(WORDS, 13)]
        for top in ("src", "tests", "docs")
    }

    def line():
        return f"    {rng.choice(WORDS)} = {rng.choice(WORDS)}.get({rng.randrange(9999)})\n"

    files = {path: [line() for _ in range(200)] for top in paths.values() for path in top}
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", folder], check=True)
    command = ["git", "-C", folder, "fast-import", "--quiet"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True, encoding="utf-8") as git:
        git.stdin.reconfigure(newline="\n")

        def commit(number, message, changed, parents):
            git.stdin.write(
                f"commit refs/heads/main\nmark :{number}\ncommitter contributor "
                f"<contributor@example.invalid> {1_600_000_000 + number * 3600} +0000\n"
                f"data {len(message)}\n{message}\n"
            )
            for word, parent in zip(("from", "merge"), parents, strict=False):
                git.stdin.write(f"{word} :{parent}\n")
            for path in changed:
                text = "".join(files[path])
                git.stdin.write(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n")

        commit(1, "Start", files, [])
        subject, changed = "", []
        for number in range(2, commits + 2):
            if number % 20 == 0:
                message = f"Merge pull request #{number} from contributor/work\n\n{subject}"
                commit(number, message, changed, [number - 2, number - 1])
                continue
            fill = dict(zip("abc", rng.sample(WORDS, 3), strict=True), n=number)
            subject = rng.choices([*SUBJECTS], [*SUBJECTS.values()])[0].format(**fill)
            body = (BUMP if subject.startswith("Bump") else rng.choice(BODIES)).format(**fill)
            top = {"docs": "docs", "test": "tests"}.get(subject[:4], "src")
            changed = [rng.choice(paths[top])]
            changed += rng.sample(paths[top] + paths["tests"], rng.choice([0, 0, 1, 1, 2, 4]))
            for path in changed:
                start = rng.randrange(len(files[path]))
                new = [line() for _ in range(rng.randint(1, 12))]
                files[path][start : start + rng.randint(1, 12)] = new
            commit(number, f"{subject}\n\n{body}", changed, [number - 1])
        git.stdin.write("reset refs/tags/from\nfrom :1\n")
        git.stdin.write(f"reset refs/tags/to\nfrom :{commits + 1}\n")
    subprocess.run(["git", "-C", folder, "repack", "-adfq"], check=True)  # As a clone is packed.
