"""The recipe of the bundled model. Run it with `python -m recipe`; docs/recipe.md explains it."""
