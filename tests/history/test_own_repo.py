import pytest

from helpers.errors import CourseError
from helpers.releases import sample
from helpers.releases.own_repo import choose_release, write_file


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


@pytest.mark.parametrize(
    ("tags", "folder", "ends"),
    [
        ("v1.0.0 v2.0.0 v1.0.1 v2.0.1", "", "v2.0.0 v2.0.1"),
        ("v1.0.0 v2.0.0 v2.0.1 v1.0.1", "", "v2.0.0 v2.0.1"),
        ("v1.9.0 v1.10.0rc1 1.10.0 nightly", "", "v1.9.0 1.10.0"),
        ("lid@1.0.0 spout@3.0.0 lid@1.1.0 spout@3.1.0", "lid", "lid@1.0.0 lid@1.1.0"),
    ],
)
def test_the_default_range_goes_by_version(repo, tags, folder, ends):
    for tag in tags.split():
        repo.commit(f"Add {tag}", {f"lid/{tag}.py": "a"})
        repo.git("tag", tag)
    release = choose_release(repo.path / folder)
    assert [release.start, release.end] == ends.split()


def test_a_mistyped_end_is_called_that(repo):
    with pytest.raises(CourseError, match="no such tag"):
        choose_release(repo.path, None, "v11")


def test_the_file_that_is_named_holds_the_notes_and_an_edited_one_is_kept(tmp_path):
    file = write_file("é", sample(), tmp_path)
    assert write_file("é", sample(), tmp_path) == file
    file.write_text("edited", encoding="utf-8")
    again = write_file("é", sample(), tmp_path)
    assert [each.read_text(encoding="utf-8") for each in (file, again)] == ["edited", "é"]
