"""Users' files, in and out.

In: `reading` picks a reader (`delimited`, `excel`, `records`, `lines`), whose chunks wait in a
`table.Table`. Out: `outputs` lays the results beside the user's columns (`layout`) and hands them
to `writing` or `workbook`. `results` reads such an output back.
"""
