import pytest


@pytest.fixture
def best(run, own_sample):
    return [(pair["a"], pair["b"]) for pair in run("match", own_sample, "--format", "json", "--limit", 5).lines]


def standing(run, folder):
    listed = run("verdicts", "list", folder, "--format", "json").lines
    return [((x["a"], x["b"]), x["verdict"], x["relation"], x["note"]) for x in listed]


def test_review_records_skips_undoes_and_resumes(run, own_sample, best):
    answers = "z\na same lesson: Voir: La Fontaine\na\ns\nz\nr\ns\nunsure\nq\na\n"
    assert "Saved 3 verdicts" in run("review", own_sample, stdin=answers).err
    assert standing(run, own_sample) == [
        (best[0], "accept", "same lesson", "Voir: La Fontaine"),
        (best[1], "reject", "", ""),
        (best[3], "unsure", "", ""),
    ]
    run("review", own_sample, stdin="a\n")
    run("review", own_sample, "--reviewer", "reviewer-2", stdin="r\n")
    assert [pair for pair, *_ in standing(run, own_sample)[3:]] == [best[2], best[0]]


def test_a_piped_line_that_is_no_answer_stops_the_review(run, own_sample, best):
    assert "perhaps" in run("review", own_sample, stdin="a\nperhaps\nr\n", status=1).err
    assert standing(run, own_sample) == [(best[0], "accept", "", "")]


def test_the_last_pair_can_be_undone(run, own_sample):
    assert "last pair" in run("review", own_sample, "--where", "theme=generalising", stdin="a\nz\nr\n").err
    assert [verdict for _, verdict, *_ in standing(run, own_sample)] == ["reject"]


def test_verdicts_go_out_and_come_back(run, own_sample):
    run("verdicts", "record", own_sample, "fr-01", "es-01", "accept", "--relation", "variant", "--note", "=à voir")
    run("verdicts", "record", own_sample, "fr-01", "es-09", "reject")
    before = standing(run, own_sample)
    run("verdicts", "export", own_sample, "-o", "verdicts.csv")
    assert "'accept'" in run("verdicts", "undo", own_sample, "--pair", "es-01", "fr-01").err
    run("verdicts", "undo", own_sample)
    run("verdicts", "undo", own_sample, status=1)
    assert "2 new verdicts" in run("verdicts", "import", own_sample, "verdicts.csv").err
    assert standing(run, own_sample) == before


def test_delete_lists_the_verdicts_that_it_affects(run, own_sample):
    run("verdicts", "record", own_sample, "fr-01", "es-01", "accept")
    run("verdicts", "record", own_sample, "fr-02", "es-02", "accept")
    run("delete", own_sample, "es-01", "nobody", status=1)
    ran = run("delete", own_sample, "es-01", "--format", "json")
    assert [(x["a"], x["b"], x["status"]) for x in ran.lines] == [("fr-01", "es-01", "deleted")]
    assert "Kept 1 verdict" in ran.err
    assert "deleted" in run("verdicts", "list", own_sample).out


def test_tune_changes_the_defaults_only_when_asked(run, own_sample):
    assert "at least 5" in run("tune", own_sample, status=1).err
    run("review", own_sample, stdin="a\nr\na\n" * 6)
    assert "12 accepted pairs, 6 rejected" in run("tune", own_sample).out
    assert run("info", own_sample, "--format", "json").lines[0]["p"] == 0.7
    (tuned,) = run("tune", own_sample, "--apply", "--format", "json").lines
    (about,) = run("info", own_sample, "--format", "json").lines
    assert about["p"] == tuned["p"] != 0.7
