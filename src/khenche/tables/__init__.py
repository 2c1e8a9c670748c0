"""Users' files, in and out.

In: `reading` picks a reader for each file (`delimited`, `excel`, `records`, `parquet`, `lines`),
`header` and `body` tell its names and its rows, and they wait in one `table.Table`. `review_text`
then gives the text to analyse. Out: `outputs` lays the results beside the user's columns
(`layout`) and hands them to `writing` or `workbook`. `results` reads such an output back.
"""
