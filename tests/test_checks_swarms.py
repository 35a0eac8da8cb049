from helpers.checks import exercise, expect
from helpers.models import is_live, using


def test_a_check_reports_rather_than_raises_and_never_runs_live(capsys):
    @exercise
    def check(answer):
        expect(not is_live() and answer() == 2, "It should be 2.")

    with using("ollama:any"):
        for answer in (lambda: 1, lambda: 1 / 0, lambda: 2):
            check(answer)
    wrong, broken, right = capsys.readouterr().out.splitlines()
    assert (wrong, right) == ("Not yet: It should be 2.", "Correct.")
    assert broken.startswith("Not yet: ") and "division by zero" in broken
