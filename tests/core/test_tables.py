import pytest
from hypothesis import given
from hypothesis import strategies as st

from taxalink.core.tables import tables

ROWS = [["Prueba", "Resultado", "Referencia"], ["VHC", "0,2", "Negativo"]]


def cells(text):
    return [[[text[c.start : c.end] for c in row] for row in table.rows] for table in tables(text)]


@pytest.mark.parametrize(
    "text",
    [
        "Prueba\tResultado\tReferencia\nVHC\t0,2\tNegativo",
        "Prueba\tResultado\tReferencia\r\nVHC\t\t0,2\t\tNegativo\r\n",
        "| Prueba | Resultado | Referencia |\n|---|---|---|\n| VHC | 0,2 | Negativo |",
        "│Prueba│Resultado│Referencia│\n├──┼──┼──┤\n│VHC│0,2│Negativo│",
        "Prueba;Resultado;Referencia\nVHC;0,2;Negativo",
        "Prueba  Resultado  Referencia\nVHC     0,2        Negativo",
        "Prueba .... Resultado .... Referencia\nVHC ....... 0,2 .......... Negativo",
    ],
)
def test_every_kind_of_border_gives_the_same_cells(text):
    assert cells(text) == [ROWS]


@pytest.mark.parametrize(
    "text",
    [
        "Acude por fiebre de tres días de evolución.  Niega tos y contacto con animales.",
        "\tAcude por fiebre de tres días de evolución.",
        "Fiebre; tos; disnea.\nAstenia; cefalea; vómitos.",
    ],
)
def test_prose_is_no_table(text):
    assert cells(text) == []


def test_an_empty_cell_keeps_its_column():
    (table,) = tables("A\tB\tC\n1\t\t3")
    assert [[cell.left for cell in row] for row in table.rows] == [[0, 1, 2], [0, 2]]


@given(st.text(" \t|;.\n\r-aB1", max_size=60))
def test_cells_are_in_order_and_never_empty(text):
    spans = [(c.start, c.end) for table in tables(text) for row in table.rows for c in row]
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(text[start:end].strip() for start, end in spans)
