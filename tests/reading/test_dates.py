import pytest

from paremia.errors import InputError
from paremia.ingest.verdict_tables import read_verdicts


@pytest.fixture
def times(tmp_path):
    def read(*cells):
        path = tmp_path / "verdicts.csv"
        path.write_text("a;b;Avis;Date\n" + "".join(f"1;2;oui;{cell}\n" for cell in cells))
        return [record.cells["time"] for record in read_verdicts(path, None)]

    return read


@pytest.mark.parametrize(
    "column",
    [
        ("2026-02-01 09:05", "2026-03-31"),
        ("01/02/2026 09:05", "31/03/2026"),
        ("2/1/2026 9:05:00", "3/31/2026"),
        ("1.2.2026 9:05", "2026-03-31"),
        ("2026/2/1 9:05", "2026/03/31"),
    ],
)
def test_one_date_settles_the_order_of_its_column(times, column):
    assert times(*column, "", "04/04/2026") == ["2026-02-01T09:05:00", "2026-03-31T00:00:00", "", "2026-04-04T00:00:00"]


@pytest.mark.parametrize("column", [("01/02/2026", "03/04/2026"), ("31/03/2026", "03/31/2026")])
def test_the_order_is_never_guessed(times, column):
    with pytest.raises(InputError, match=f"row 2, column time: .*whether '{column[0]}' starts with its day"):
        times(*column)


@pytest.mark.parametrize("cell", ["31/03/26", "01-02-03", "31/02/2026", "46112", "hier", "31/03/2026 25:00"])
def test_anything_else_is_named_with_the_form_to_use(times, cell):
    with pytest.raises(InputError, match=f"write '{cell}' like 2026-03-31"):
        times(cell)
