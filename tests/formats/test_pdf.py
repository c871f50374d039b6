from pathlib import Path

import taxalink

TABLE = """<p>Hemocultivo: Staphylococcus aureus</p><table cellpadding=8>
<tr><td>Oxacilina<td>R<tr><td>Vancomicina<td>S</table><p>Serología</p><table cellpadding=8>
<tr><td>VIH<td>Negativo<tr><td>VHC<td>Positivo</table>"""
PICTURE = """<canvas width=800 height=900></canvas>
<script>document.querySelector("canvas").getContext("2d").fillRect(9, 9, 99, 99)</script>"""


def printed(browse, html):
    Path("page.html").write_text(f"<meta charset=utf-8>{html}", "utf-8")
    browse("page.html").pdf(path="report.pdf")
    return "report.pdf"


def test_a_table_keeps_its_rows(browse, rules):
    (note,) = rules.annotate_notes(printed(browse, TABLE))
    rows = taxalink.find([note], kb=rules.kb)
    assert [(row["text"], row["resistance"]) for row in rows] == [
        ("Staphylococcus aureus", "methicillin"),
        ("VHC", ""),
    ]


def test_a_scan_is_refused_by_name(browse, refused):
    assert "report.pdf: this PDF is a scan" in refused("annotate", printed(browse, PICTURE))
