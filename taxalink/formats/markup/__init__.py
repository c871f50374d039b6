"""Plain text from HTML, RTF and Word, laid out in the same way for each.

A paragraph becomes a line. A table's row becomes a line too, with a tab between its cells. Text
that was deleted, struck out or hidden is left out, and a form's boxes become ☐ and ☒.
"""
