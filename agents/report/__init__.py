"""Everything that shows a result: the terminal, HTML, tables, films, and play by hand."""
