import pytest

from paremia.errors import InputError
from paremia.ingest.rows import RowReader

DOCUMENT = """<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><fileDesc><titleStmt><title>Calila e Dimna</title></titleStmt></fileDesc></teiHeader>
<text xml:lang="osp"><body>{}</body></text></TEI>"""


@pytest.fixture
def read(tmp_path):
    def rows(body, prolog="", encoding="utf-8"):
        (tmp_path / "t.xml").write_text(prolog + DOCUMENT.format(body), encoding)
        found = RowReader().read([tmp_path / "t.xml"])
        return [(row.fields, row.annotations, row.metadata) for row in found]

    return rows


def test_statements_and_their_annotations(read):
    assert read(
        """<p>E dixo: <seg type="proverb" xml:id="c1" n="007">Quien mucho
             abarca<note type="lesson" xml:lang="fr-FR">Il faut se <hi>borner</hi>.</note>, poco aprieta.
           <gloss type="literal_en">Grasp much, hold little.</gloss><note>Lacuna.</note><bibl>fol. 3r</bibl></seg>
           <quote type="Maxim" xml:lang="la" source="#Seneca">Festina lente.</quote></p>"""
    ) == [
        (
            {"id": "c1", "text": "Quien mucho abarca, poco aprieta.", "language": "osp", "source": "Calila e Dimna"},
            {"lesson_fr": "Il faut se borner.", "literal_en": "Grasp much, hold little."},
            {"n": "007", "note": "Lacuna.", "bibl": "fol. 3r"},
        ),
        ({"id": "", "text": "Festina lente.", "language": "la", "source": "Seneca"}, {}, {}),
    ]


def test_the_reading_text_of_an_edition(read):
    [(fields, _, _)] = read(
        """<lg type="proverb"><l>Mas <choice><sic>uale</sic><corr>vale</corr></choice> <del>el</del> pa
           <lb break="no"/>xaro</l><l>en <app><lem>mano</lem><rdg>puño</rdg></app></l></lg>"""
    )
    assert fields["text"] == "Mas vale paxaro en mano"


def test_a_note_may_point_to_its_statements(read):
    rows = read(
        """<note type="lesson" xml:lang="en" target="#a #b">Be <hi>patient</hi>.</note><note>On the scribe.</note>
           <seg type="proverb" xml:id="a">Uno</seg><seg type="proverb" xml:id="b">Dos</seg>"""
    )
    assert [annotations for _, annotations, _ in rows] == [{"lesson_en": "Be patient."}] * 2


@pytest.mark.parametrize("encoding", ["utf-16", "iso-8859-1"])
def test_the_declared_encoding(read, encoding):
    prolog = f'<?xml version="1.0" encoding="{encoding}"?>'
    assert read('<s type="proverb">Año</s>', prolog, encoding)[0][0]["text"] == "Año"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("<p>Prose.</p>", "marks no statement"),
        ('<s type="proverb">a</s><note type="lesson">Lost?</note>', "'Lost\\?' belongs to no statement"),
        ('<s type="proverb">a<note type="leson">b</note></s>', "statement 1.*misspelt"),
        ('<s type="proverb">a</p>', "not well-formed XML.*line 3"),
    ],
)
def test_a_fault_is_named(read, body, message):
    with pytest.raises(InputError, match=message):
        read(body)


def test_entities_are_never_expanded(read, tmp_path):
    (other := tmp_path / "other.txt").write_text("private")
    for declaration in ('"laugh"', f'SYSTEM "{other.as_uri()}"'):
        with pytest.raises(InputError, match="declares entities"):
            read('<s type="proverb">&e;</s>', f"<!DOCTYPE TEI [<!ENTITY e {declaration}>]>")


def test_an_outside_dtd_is_not_read(read, tmp_path):
    (dtd := tmp_path / "tei.dtd").write_text('<!ATTLIST s n CDATA "from the DTD">')
    assert read('<s type="proverb">a</s>', f'<!DOCTYPE TEI SYSTEM "{dtd.as_uri()}">')[0][2] == {}
