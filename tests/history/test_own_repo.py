import pytest

from helpers.errors import CourseError
from helpers.releases import sample
from helpers.releases.own_repo import choose_release, save


def test_the_ends_of_the_range_have_defaults(repo):
    assert choose_release(None) == sample()
    with pytest.raises(CourseError, match="Name both ends"):
        choose_release(repo.path)
    for tag in ("v9", "v10"):
        repo.commit(f"Add {tag}")
        repo.git("tag", tag)
    ends = [choose_release(repo.path, *given) for given in ((), (None, "v9"), ("v1",))]
    assert [(each.start, each.end) for each in ends] == [
        ("v9", "v10"),
        ("v1", "v9"),
        ("v1", "HEAD"),
    ]


def test_saving_never_writes_over_a_file(tmp_path):
    file = save("é", sample(), tmp_path)
    assert file.read_text(encoding="utf-8") == "é"
    file.write_text("edited", encoding="utf-8")
    assert save("é", sample(), tmp_path) == file != save("other", sample(), tmp_path)
    assert file.read_text(encoding="utf-8") == "edited"
