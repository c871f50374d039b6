"""Reading laboratory results by their layout.

`sheet` gives a note's rows and cells, and `subjects` finds what is tested in them. `answers` finds
the cells that answer each subject, with `cutoffs` for numbers and `drug_lists` for prose.
`specimens` follows the headings, and `isolates` gives each result to its organism.
"""
