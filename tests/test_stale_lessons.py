from tests.stale_lessons import failures_by_lesson, report

JUNIT = """<testsuite>
<testcase classname="notebooks.00_start_here.ipynb" name="Cell 3"><failure/></testcase>
<testcase classname="notebooks.02_graph.ipynb" name="Cell 1"/>
<testcase classname="tests.sdk.test_lesson_00" name="test_history"><failure/></testcase>
<testcase classname="" name="tests.sdk.test_lesson_01"><error/></testcase>
</testsuite>"""


def test_failed_cells_tests_and_imports_are_put_down_to_their_lesson():
    failed = failures_by_lesson(JUNIT)
    assert failed == {"00": ["Cell 3", "test_history"], "01": ["tests.sdk.test_lesson_01"]}
    assert "| 00_start_here | **stale**: Cell 3, test_history |" in report(failed)
