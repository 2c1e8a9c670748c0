"""Exports of doccano and Label Studio, in their layouts. The reviews are invented."""

import csv
import io
import json

import pytest

from khenche import KhencheError
from khenche.labelled.example import Example, Passage
from khenche.labelled.reading import open_labelled

BAD, GOOD = "😡 Phòng bẩn, lễ tân vui vẻ", "Gần biển, đi lại tiện"
PAIRS = (("PHÒNG", "negative"), ("SERVICE#GENERAL", "positive"))
PASSAGES = (Passage(2, 11, *PAIRS[0]), Passage(13, 26, *PAIRS[1]))
SPANS = [(2, 11, "Phòng#negative"), (13, 26, "SERVICE#GENERAL#POSITIVE")]


def lines(**labels):
    records = [{"id": 1, "text": BAD, **labels}, {"id": 2, "text": GOOD} | {n: [] for n in labels}]
    return "\n".join(json.dumps(record | {"Comments": []}) for record in records)


def table(*rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def test_doccano_classes(read):
    assert read(lines(label=["Tiêu cực"]), "a.jsonl") == [Example(BAD, "negative"), Example(GOOD)]
    labels = ["negative", *(label for *_, label in SPANS)]
    assert read(lines(label=labels), "a.jsonl")[0] == Example(BAD, "negative", PAIRS)
    rows = ["id", "text", "Comments", "label"], [1, BAD, "", "#".join(labels)]
    assert read(table(*rows, *[[2, GOOD, "", "positive"]] * 2, [3, GOOD, "", ""])) == [
        Example(BAD, "negative", PAIRS),
        *[Example(GOOD, "positive", ())] * 2,
        Example(GOOD),
    ]


def test_doccano_passages(read):
    entities = [
        {"id": 7, "label": label, "start_offset": a, "end_offset": b} for a, b, label in SPANS
    ]
    expected = [Example(BAD, "negative", PAIRS, PASSAGES), Example(GOOD, opinions=())]
    assert read(lines(entities=entities, cats=["negative"], relations=[]), "a.jsonl") == expected
    [one, _] = read(lines(label=[[2, 11, "NEGATIVE"]]), "a.jsonl")
    assert one.passages == (Passage(2, 11, "OTHERS", "negative"),)


@pytest.mark.parametrize(
    ("labels", "message"), [(["positive", "negative"], "two polarities"), (["PHÒNG"], "no opinion")]
)
def test_unclear_classes_are_refused(read, labels, message):
    with pytest.raises(KhencheError, match=rf"line 1.*{message}"):
        read(lines(label=labels), "a.jsonl")


def span(start, end, **labels):
    """As a browser counts, to which the emoji is two characters."""
    return {"start": start + 1, "end": end + 1, "text": BAD[start:end], **labels}


@pytest.mark.parametrize("name", ["label", "ner"])
def test_label_studio_csv(read, name):
    spans = json.dumps([span(start, end, labels=[label]) for start, end, label in SPANS])
    header = ["annotation_id", "annotator", "id", name, "lead_time", "rating", "sentiment", "text"]
    row = [1, 1, 1, spans, 3.5, '[{"rating": 2}]', "Negative", BAD]
    assert read(table(header, row)) == [Example(BAD, "negative", PAIRS, PASSAGES, 2)]


def answer(name, id="x", **value):
    return {"id": id, "from_name": name, "to_name": "text", "value": value}


def export(*tasks):
    guess = [{"result": [answer("sentiment", choices=["Neutral"])]}]
    return json.dumps(
        [
            {"id": id, "annotations": annotations, "predictions": guess, "file_upload": "a b.csv"}
            | {"data": {"review": text, "polarity": "neutral"}}
            for id, (text, annotations) in enumerate(tasks)
        ]
    )


@pytest.mark.parametrize(
    ("answers", "passages"),
    [
        ([answer("Phòng", choices=["chê"]), answer("SERVICE#GENERAL", choices=["khen"])], ()),
        ([answer("tags", choices=[label for *_, label in SPANS])], ()),
        ([answer("tree", taxonomy=[label.split("#") for *_, label in SPANS])], ()),
        ([answer("marks", a, **span(a, b, labels=[label])) for a, b, label in SPANS], PASSAGES),
        (
            [
                answer(name, start, **span(start, end, **{name: [label]}))
                for start, end, *labels in PASSAGES
                for name, label in zip(("labels", "choices"), labels, strict=True)
            ],
            PASSAGES,
        ),
    ],
)
def test_label_studio_json(read, answers, passages):
    done = {"result": [answer("sentiment", choices=["Negative"]), *answers]}
    skipped = {"result": [], "was_cancelled": True}
    first, second = read(export((BAD, [done, skipped]), (GOOD, [skipped])), "a.json")
    assert (first.text, first.polarity, set(first.opinions)) == (BAD, "negative", set(PAIRS))
    assert (first.passages, second) == (passages, Example(GOOD))


def test_label_studio_s_people_may_disagree(tmp_path):
    yes, no = ({"result": [answer("sentiment", choices=[one])]} for one in ("POS", "NEG"))
    tasks = [[yes, yes, no], [yes, no], [yes | {"ground_truth": True}, no, no]]
    (tmp_path / "a.json").write_text(export(*((GOOD, task) for task in tasks)))
    file = open_labelled(tmp_path / "a.json")
    assert [one.polarity for one in file.examples] == ["positive", "negative", "positive"]
    assert "disagree on 2" in file.notes[0]


def test_label_studios_choices_are_read_under_any_name(tmp_path):
    task = {"text": "Phòng bẩn", "topics": {"choices": ["Phòng#negative", "Giá#positive"]}}
    (path := tmp_path / "a.json").write_text(json.dumps([task]))
    assert open_labelled(path).examples[0].opinions == (("PHÒNG", "negative"), ("GIÁ", "positive"))
