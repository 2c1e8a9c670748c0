"""Users' files, in and out.

In: `reading` picks one of the `readers` for each file, whose rows wait in one `table.Table`, and
`review_text` gives the text to analyse. Out: `outputs` lays the results beside the user's columns
(`layout`) and hands them to `writing` or `workbook`. `results` reads such an output back.
"""
