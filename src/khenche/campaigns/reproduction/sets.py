"""The campaigns' data sets, as a data folder holds them."""

from pathlib import Path

from khenche.errors import KhencheError
from khenche.labelled.example import Example
from khenche.labelled.reading import read_labelled
from khenche.text import is_blank

COMMENTS = "vlsp2016"
DOMAINS = ("restaurant", "hotel")
FILES = {
    COMMENTS: {split: f"vlsp2016/{split}.tsv" for split in ("train", "test")},
    **{
        domain: {split: f"vlsp2018/{domain}/{split}.txt" for split in ("train", "dev", "test")}
        for domain in DOMAINS
    },
}

Sets = dict[str, dict[str, list[Example]]]


def read_sets(folder: Path) -> Sets:
    """Every split of every set. A fault in any file is found before anything is trained."""
    files = [file for splits in FILES.values() for file in splits.values()]
    if missing := [file for file in files if not (folder / file).is_file()]:
        cause = "lacks" if folder.is_dir() else "is not a folder. The data folder must hold"
        raise KhencheError(
            f"{folder} {cause} {', '.join(missing)}.\n"
            "VLSP offers the data for research at https://vlsp.org.vn/resources, "
            "and docs/campaigns.md shows the layout."
        )
    return {
        name: {split: _read(folder / file, name) for split, file in splits.items()}
        for name, splits in FILES.items()
    }


def _read(path: Path, name: str) -> list[Example]:
    examples = read_labelled(path)
    if not examples:
        raise KhencheError(f"{path} holds no reviews. Copy the file again.")
    for number, example in enumerate(examples, 1):
        label = example.polarity if name == COMMENTS else example.opinions
        if label is None or is_blank(example.text):
            wanted = "a polarity" if name == COMMENTS else "a line of aspects"
            raise KhencheError(f"{path}, record {number}: expected a review and {wanted}.")
    return examples
