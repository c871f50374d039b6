"""Reading laboratory results by their layout. `report` joins these steps:

1. `sheet` gives the note's rows and cells, and `subjects` finds what is tested in them: mentions,
   markers of resistance, and the drugs of `drugs`.
2. `headings` says what each column holds, and `parts` finds the cells that speak of a subject.
3. `answers` reads those cells, with `cutoffs` for numbers and `drug_lists` for prose. `outcomes`
   weighs that against the context rules, and `findings` collects what is said of resistance.
4. `samples`, `specimens` and `sampling` give each mention its specimen.
5. `legends` and `asides` set apart what is no finding.
6. `listing` and `owners` give each finding to one of the `isolates`, and `records` sums them up.
"""
