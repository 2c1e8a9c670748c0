"""Time every interface and every peer, in one run on the same cores and the same reviews."""

import compileall
import random
import sys
import tempfile
from pathlib import Path

import click

import khenche
from benchmarks.bench import KHENCHE, Bench, median
from benchmarks.inputs import Inputs, sample_like
from benchmarks.processes import Run, busy_cores, run
from benchmarks.service_load import measure_service
from benchmarks.systems import CORES
from khenche.cli.options import PATH
from khenche.labelled.reading import read_labelled
from khenche.labelled.writing import write_labelled

ROWS, FORMAT_ROWS, MILLION = 100_000, 20_000, 1_000_000
HOTEL, COMMENTS = "vlsp2018/hotel/test.txt", "vlsp2016/test.tsv"
SAME = "as above"
Ratios = dict[str, float]


@click.command()
@click.argument("data", type=PATH, help="The folder of public data sets.")
@click.option("--million", is_flag=True, help="Add 1,000,000 rows.")
@click.option("--seed", type=int, help="By default, a fresh draw.")
def main(data: Path, million: bool, seed: int | None) -> None:
    """Print the table of speed, memory and accuracy, and then the ratios, as Markdown."""
    seed = random.randrange(10**6) if seed is None else seed
    print(f"{CORES} cores, seed {seed}.\n")
    # As pip does on installing, or a cold start would be mostly compiling.
    compileall.compile_dir(Path(khenche.__file__).parent, quiet=1)
    inputs = Inputs(data, seed)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(data, Path(scratch))
        ratios = beside_peers(bench, inputs) | sizes(bench, inputs, million)
        features(bench, inputs)
        ratios |= other_interfaces(bench, inputs)
    print("\n| Ratio | Measured |\n|---|--:|")
    for name, ratio in ratios.items():
        print(f"| {name} | {ratio:,.{2 if ratio < 10 else 0}f} |")


def beside_peers(bench: Bench, inputs: Inputs) -> Ratios:
    texts, fifty = inputs.reviews(ROWS), inputs.of_length(50, 50 * 300)
    many, sample, single = f"{ROWS:,} reviews", "400 of them", "one of 50 words"
    speeds, peer_texts = {}, sample_like(texts, 400)
    published = bench.score(HOTEL, bench.data / "vlsp2018/hotel/submission-phobert.txt")
    accuracy = f"hotel {published['phase_b']['f1']:.1f} (PhoBERT's published predictions)"
    for name, label in (("xlmr", "float32"), ("xlmr_int8", "int8")):
        measured, _ = bench.system(name, peer_texts)
        speeds[label] = bench.row(f"XLM-R base, {label}", sample, 400, measured, accuracy)
        accuracy = "not measured"
    slow = bench.row(
        "XLM-R base, float32", single, 1, bench.system("xlmr", fifty[:60], "each")[0], ""
    )

    folder, hotel = bench.scratch / "sa1", bench.data / "vlsp2018/hotel"
    run(
        *KHENCHE,
        "train",
        "--system",
        "2018-sa1",
        hotel / "train.txt",
        hotel / "dev.txt",
        "-o",
        folder,
    )
    accuracy = f"hotel {bench.score(HOTEL, '--model', folder)['phase_b']['f1']:.1f}"
    measured, _ = bench.system("saved_model", sample_like(texts, 4000), folder=folder)
    sa1 = bench.row("2018-sa1, with its segmenter", "4,000 of them", 4000, measured, accuracy)
    for name, label in (("fasttext", "fastText"), ("underthesea", "underthesea's classifier")):
        measured, scores = bench.system(name, texts, "scored")
        accuracy = f"2016 {scores['average_f1']:.1f}; no aspects"
        bench.row(label, many, ROWS, measured, accuracy)

    accuracy = (
        f"hotel {bench.score(HOTEL)['phase_b']['f1']:.1f}; "
        f"2016 {bench.score(COMMENTS)['average_f1']:.1f}"
    )
    source = bench.file(texts)
    whole = bench.analyze(source)
    ours = bench.row("**khenche, CSV to JSON Lines**", many, ROWS, whole, accuracy)
    alone = bench.row("The same on one core", many, ROWS, bench.analyze(source, cores=1), SAME)
    results, page = bench.scratch / "results.jsonl", bench.scratch / "report.html"
    report = run(*KHENCHE, "report", results, "-o", page)
    bench.row("`report`, with topics and alerts", many, ROWS, report, SAME)
    bench.row("Library", many, ROWS, bench.system("library", texts)[0], SAME)
    quick = bench.row("Library", single, 1, bench.system("library", fifty, "each")[0], SAME)
    return {
        "File to file, against XLM-R base in float32": ours / speeds["float32"],
        "The same against XLM-R base in int8": ours / speeds["int8"],
        "The same against 2018-sa1": ours / sa1,
        "One review's latency, XLM-R base over khenche": quick / slow,
        "The report with its topics, over the analysis": report.seconds / whole.seconds,
        f"{CORES} cores against one": ours / alone,
    }


def sizes(bench: Bench, inputs: Inputs, million: bool) -> Ratios:
    cold = median(*KHENCHE, "analyze", "--text", inputs.of_length(50, 50)[0], times=21)
    bare = median(sys.executable, "-c", "import numpy, onnxruntime", times=21)
    bench.row("`analyze --text`, from a cold start", "one of 50 words", 1, cold, SAME)
    kinds = {
        "1,000 reviews": inputs.reviews(1000),
        "short comments": inputs.short_comments(FORMAT_ROWS),
        "reviews of 50 words": inputs.of_length(50, 1_000_000),
        "reviews of 2,000 words": inputs.of_length(2000, 1_000_000),
    }
    seconds = {}
    for kind, texts in kinds.items():
        measured = bench.analyze(bench.file(texts))
        given = kind if kind[0].isdigit() else f"{len(texts):,} {kind}"
        bench.row("CSV to JSON Lines", given, len(texts), measured, SAME)
        seconds[kind] = measured.seconds
    if million:
        source = bench.file(inputs.reviews(MILLION))
        measured = bench.analyze(source, "csv", "--report", bench.scratch / "report.html")
        bench.row("CSV to CSV, with `--report`", f"{MILLION:,} reviews", MILLION, measured, SAME)
    long, short = seconds["reviews of 2,000 words"], seconds["reviews of 50 words"]
    return {
        "Cold start, over `import numpy, onnxruntime`": cold.seconds / bare.seconds,
        "Time for 2,000-word reviews, over the same words in 50s": long / short,
    }


def features(bench: Bench, inputs: Inputs) -> None:
    texts, given = inputs.reviews(FORMAT_ROWS), f"{FORMAT_ROWS:,} reviews"
    topics = bench.scratch / "topics.txt"
    topics.write_text("Giao hàng: ship, vận chuyển\nVệ sinh: sạch, bẩn\nGiá: đắt, rẻ\n", "utf-8")
    for what, source, *how in (
        ("CSV to CSV", "csv", "csv"),
        ("The same with `--topics`", "csv", "csv", "--topics", topics),
        ("The same with `--comparisons`", "csv", "csv", "--comparisons"),
        ("Workbook to workbook, with its summary", "xlsx", "xlsx"),
    ):
        bench.row(what, given, FORMAT_ROWS, bench.analyze(bench.file(texts, source), *how), SAME)


def other_interfaces(bench: Bench, inputs: Inputs) -> Ratios:
    texts, many = inputs.reviews(ROWS), f"{ROWS:,} reviews"
    bench.row("Spark, once started", many, ROWS, bench.system("spark", texts)[0], SAME)
    for requests, size in ((5000, 1), (500, 100)):
        load = measure_service(texts, requests=requests, per_request=size)
        assert not (load.errors or load.mixed_up), load
        rows = requests * size
        measured = Run(rows / load.reviews_per_second, max(load.memory_mb), "")
        bench.row("Service, 64 clients", f"{requests:,} requests of {size}", rows, measured, SAME)

    labelled = bench.scratch / "labelled.csv"
    write_labelled(read_labelled(bench.data / "beauty/train.csv")[:500], labelled)
    train = (*KHENCHE, "train", labelled, "-o", bench.scratch / "trained")
    idle = run(*train)
    scores = bench.score("beauty/dev.csv", "--model", bench.scratch / "trained")
    bench.row("`train`", "500 short reviews", 500, idle, f"beauty {scores['phase_b']['f1']:.1f}")
    with busy_cores(CORES):
        crowded = run(*train)
    return {
        "Service at 100 reviews a request, against the library": load.share_of_library,
        "`train` beside other work on every core, over alone": crowded.seconds / idle.seconds,
    }


main()
