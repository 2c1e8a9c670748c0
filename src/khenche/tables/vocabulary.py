from khenche.tables.column_names import is_column_name, names_review

__all__ = ["is_column_name", "names_review"]
