"""A reader for each format, which gives a source's rows as frames.

`header` and `body` tell the names and the data of a CSV file or a sheet. `excel_xml` serves
`excel`, and `nesting` serves `records`.
"""
