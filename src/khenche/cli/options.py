"""What several commands' options share."""

import typer


def option(names: str, metavar: str, help: str) -> object:
    """An option with a value, such as `option("--output -o", "OUT", "The results.")`."""
    return typer.Option(*names.split(), metavar=metavar, help=help)
