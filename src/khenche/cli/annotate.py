"""`khenche annotate`: run a labelling project."""

import json
import re
import sys
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Literal

import click

from khenche.analyzer import Analyzer
from khenche.annotate import dealing, people, suggestions
from khenche.annotate.database import DEFAULT_PORT, Project, Settings, open_project, write_settings
from khenche.cli.options import PATH, reads_tables
from khenche.cli.terminal import note, progress
from khenche.errors import KhencheError, needs_extra
from khenche.files import refuse_overwriting
from khenche.tables.source import ReadOptions

annotate = click.Group("annotate", help="Label reviews as a team, in a browser.")

_project_file_argument = click.argument("project", type=PATH, help="The project's file.")
_seed_option = click.option(
    "--seed", default=0, help="The same seed makes the same random choices."
)
_checker_option = click.option(
    "--checker", metavar="NAME", help="One more person, who checks every label."
)
_aspects_option = click.option(
    "--aspects",
    multiple=True,
    metavar="LIST",
    help="Names with commas, a file with `name: note` lines, or a domain such as hotel.",
)


@annotate.command()
@click.argument("file", type=PATH, help="A file or folder that `analyze` reads.")
@click.option(
    "--output",
    "-o",
    type=PATH,
    required=True,
    metavar="PROJECT",
    help="The new file, such as bank.db.",
)
@click.option(
    "--annotators", required=True, multiple=True, metavar="NAMES", help="Such as An,Bình,Chi."
)
@_checker_option
@_aspects_option
@click.option("--guideline", type=PATH, metavar="FILE", help="Your rules, as plain text.")
@click.option(
    "--overlap",
    type=click.IntRange(0),
    help="Reviews that all annotators label. [default: 10%, up to 100]",
)
@click.option(
    "--lang", type=click.Choice(["vi", "en"]), default="vi", help="The page's first language."
)
@_seed_option
@reads_tables
def create(
    file: Path,
    output: Path,
    annotators: Sequence[str],
    reading: ReadOptions,
    checker: str | None,
    aspects: Sequence[str],
    guideline: Path | None,
    overlap: int | None,
    lang: Literal["vi", "en"],
    seed: int,
) -> None:
    """Make a project from a file of reviews.

    With --checker it follows the VLSP 2018 procedure: annotators label, and the checker goes over
    everything. Without, it follows the 2016 procedure: the parts rotate among the annotators.
    Without --aspects, people label the overall polarity alone.
    """
    from khenche.annotate.aspects import read_aspects, read_text, split_names
    from khenche.annotate.creation import create_project

    scheme = read_aspects(aspects)
    imported = create_project(
        file,
        output,
        Settings(scheme, read_text(guideline) if guideline else "", lang),
        annotators=split_names(annotators),
        checker=_one_name(checker),
        overlap=overlap,
        reading=reading,
        seed=seed,
    )
    note(*imported.notes, f"Created {output} with {imported.reviews:,} reviews.")
    if imported.blank or imported.copies:
        note(f"Left out: {imported.blank:,} blank, {imported.copies:,} repeated.")
    note(f"Aspects: {', '.join(scheme) or 'none, only the overall polarity'}.")
    note(f"Procedure: {2018 if checker else 2016}, with an overlap of {imported.overlap:,}.")
    note(f"Next: khenche annotate serve {output}")


@annotate.command()
@_project_file_argument
@click.option("--annotators", multiple=True, metavar="NAMES", help="New people.")
@_checker_option
@_aspects_option
@click.option(
    "--keep-labels", is_flag=True, help="No review labelled so far mentions the new aspects."
)
def add(
    project: Path,
    annotators: Sequence[str],
    checker: str | None,
    aspects: Sequence[str],
    keep_labels: bool,
) -> None:
    """Add people or aspects to a running project."""
    from khenche.annotate import additions
    from khenche.annotate.aspects import read_aspects, split_names

    new, names = read_aspects(aspects), split_names(annotators)
    if not (new or names or checker or keep_labels):
        raise KhencheError("Say what to add, with --annotators, --checker or --aspects.")
    with open_project(project) as opened:
        additions.add(
            opened,
            aspects=new,
            annotators=names,
            checker=_one_name(checker),
            keep_labels=keep_labels,
        )
    if new:
        note(f"Added the aspects: {', '.join(new)}.")
    if keep_labels:
        note("The labels so far count as not mentioning the added aspects.")
    elif new:
        note(
            "Labelled reviews come back, with their labels, to be looked at for these, and "
            "`export` leaves them out until then. If none of them needs it, run: "
            f"khenche annotate add {project} --keep-labels"
        )
    if names or checker:
        note(f"For the new people's links, run: khenche annotate links {project}")


@annotate.command()
@_project_file_argument
@click.option("--host", default="127.0.0.1", help="0.0.0.0 lets other computers in.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, help="0 takes any free port."
)
@click.option("--url", metavar="URL", help="The address in the links, such as a proxy's.")
def serve(project: Path, host: str, port: int, url: str | None) -> None:
    """Serve the labelling page."""
    with needs_extra("serve"):
        from khenche.annotate.app import create_app
        from khenche.web import hosting

    if url is not None and not re.fullmatch(r"https?://[^\s#?]+", url):
        raise KhencheError("--url takes a whole address, such as http://192.168.1.20:8001.")
    with open_project(project) as opened, hosting.listen(host, port) as listener:
        address = url.rstrip("/") if url else hosting.url_of(listener)
        with opened.writing() as db:
            write_settings(db, url=address)
        app = create_app(opened, local_only=hosting.is_loopback(host) and not url)
        note(f"Serving {project} at {hosting.url_of(listener)} (press Ctrl+C to stop)")
        if not hosting.is_loopback(host) and not address.startswith("https"):
            note("Links and reviews travel unencrypted. Use a network that you trust.")
        # Anything but a terminal may be a log, and links stay out of logs.
        if sys.stdout.isatty():
            _print_links(opened)
        else:
            note(f"For each person's link, run: khenche annotate links {project}")
        hosting.run(app, listener)


@annotate.command()
@_project_file_argument
@click.option("--renew", metavar="NAME", help="Replace this person's link with a new one.")
def links(project: Path, renew: str | None) -> None:
    """Show each person's secret link."""
    with open_project(project) as opened:
        if renew is not None:
            people.renew_link(opened, renew)
        _print_links(opened)


@annotate.command()
@_project_file_argument
@click.option("--json", "as_json", is_flag=True, help="Print it as JSON.")
def status(project: Path, as_json: bool) -> None:
    """Show progress and agreement."""
    with needs_extra("serve"):
        from khenche.annotate.status import format_status, read_status

    with open_project(project) as opened:
        now = read_status(opened)
    print(json.dumps(asdict(now), ensure_ascii=False, indent=2) if as_json else format_status(now))


@annotate.command()
@_project_file_argument
@click.argument("file", type=PATH, help="Your rules, as plain text.")
def guideline(project: Path, file: Path) -> None:
    """Replace the guideline."""
    from khenche.annotate.aspects import read_text

    text = read_text(file)
    with open_project(project) as opened, opened.writing() as db:
        write_settings(db, guideline=text)
    note("People see the new guideline when they reload the page.")


@annotate.command()
@_project_file_argument
@click.option("--model", type=PATH, metavar="DIR", help="A model from `khenche train`.")
@click.option("--keep-order", is_flag=True, help="Do not put the least sure first.")
@click.option("--off", is_flag=True, help="Stop suggesting.")
def suggest(project: Path, model: Path | None, keep_order: bool, off: bool) -> None:
    """Let a model suggest labels, least sure first. Agreement rounds get none."""
    with open_project(project) as opened:
        if off:
            suggestions.withdraw(opened)
            note("Suggestions are off.")
            return
        made = suggestions.suggest(
            opened,
            Analyzer.load(model),
            least_sure_first=not keep_order,
            watch=partial(progress, "Analysing"),
        )
    note(f"Suggested labels for {made.reviews:,} reviews.")
    if made.unknown_aspects:
        note(
            f"The model does not know {', '.join(made.unknown_aspects)}, and suggests nothing "
            "there. Train a model on an export, and name it with --model."
        )


@annotate.command()
@_project_file_argument
def rotate(project: Path) -> None:
    """Pass labelled reviews to the next annotator.

    This is a step of the 2016 procedure. Unlabelled reviews stay where they are.
    """
    with open_project(project) as opened:
        received = dealing.rotate(opened)
    if not any(received.values()):
        note("Nothing to pass on: each review is unfinished, removed, or has been all round.")
        return
    for name, count in received.items():
        note(f"{name} gets {count:,} more to label.")


@annotate.command()
@_project_file_argument
@click.option(
    "--output",
    "-o",
    type=PATH,
    required=True,
    metavar="FILE",
    help=".csv .tsv .xlsx .jsonl or .parquet",
)
@click.option(
    "--unanimous", is_flag=True, help="Drop every review on which two people ever differed."
)
@click.option("--unchecked", is_flag=True, help="Include labels that the checker has not reached.")
@click.option("--incomplete", is_flag=True, help="Include labels from before an aspect was added.")
@click.option("--balance", is_flag=True, help="Keep equally many of each polarity.")
@click.option(
    "--split", "--shares", metavar="SHARES", help="Such as 80,10,10: FILE-train, -dev and -test."
)
@_seed_option
@click.option("--overwrite", is_flag=True, help="Replace an earlier export.")
def export(
    project: Path,
    output: Path,
    unanimous: bool,
    unchecked: bool,
    incomplete: bool,
    balance: bool,
    split: str | None,
    seed: int,
    overwrite: bool,
) -> None:
    """Write the settled labels, for `train` and `evaluate`."""
    from khenche.annotate.export import select, write

    shares = _plan_files(output, split)
    for path in shares:
        refuse_overwriting(path, project)
        if path.exists() and not overwrite:
            raise KhencheError(f"{path} exists. Choose another name, or add --overwrite.")
    with open_project(project) as opened:
        chosen = select(
            opened,
            unchecked=unchecked,
            incomplete=incomplete,
            unanimous=unanimous,
            balance=balance,
            seed=seed,
        )
    left_out = ", ".join(f"{count:,} {reason}" for reason, count in chosen.left_out)
    if not chosen.records:
        raise KhencheError(f"There is nothing to export yet: {left_out}.")
    for path, count in write(chosen, shares, seed=seed).items():
        note(f"Wrote {count:,} reviews to {path}.")
    if left_out:
        note(f"Left out: {left_out}.")


def _plan_files(output: Path, split: str | None) -> dict[Path, float]:
    from khenche.cli.data import parse_shares
    from khenche.tables.writing import WRITERS

    if output.suffix.lower()[1:] not in WRITERS:
        raise KhencheError(
            f"{output.name} must be a table, to record where labels came from. "
            f"End it with one of: {', '.join(f'.{name}' for name in WRITERS)}."
        )
    if split is None:
        return {output: 1}
    shares = parse_shares(split)
    return {output.with_stem(f"{output.stem}-{name}"): shares[name] for name in shares}


def _one_name(checker: str | None) -> str | None:
    from khenche.annotate.aspects import split_names

    names = split_names([checker or ""])
    if checker is not None and len(names) != 1:
        raise KhencheError("--checker takes the name of one person.")
    return names[0] if names else None


def _print_links(project: Project) -> None:
    found = people.read_links(project)
    width = max(len(person.name) for person in found)
    for person, link in found.items():
        print(f"{person.name:{width}}  {person.role:11}  {link}", flush=True)
