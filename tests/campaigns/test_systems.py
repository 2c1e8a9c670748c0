import json
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import skops.io
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import FunctionTransformer

from khenche import Analyzer
from khenche.campaigns.documents import Document
from khenche.campaigns.resources import Resources
from khenche.campaigns.saved import TRUSTED
from khenche.campaigns.systems import SYSTEMS
from khenche.campaigns.training import train_system
from khenche.errors import KhencheError
from khenche.labelled.example import Example
from khenche.labelled.writing import write_labelled

NAMES = [*SYSTEMS, "2016-sa2/lstm-vietsentiwordnet", "2016-sa5/svm-tf-idf-by-sentiment"]


@pytest.fixture(scope="module")
def models(tmp_path_factory, comments, hotel_reviews):
    """Every system, trained without a data folder."""
    folders = {name: tmp_path_factory.mktemp("model") for name in NAMES}
    for name, folder in folders.items():
        train_system(name, hotel_reviews if name.startswith("2018") else comments, folder)
    return {name: Analyzer.load(folder) for name, folder in folders.items()}


def trained(name, examples, tmp_path, **options):
    train_system(name, examples, tmp_path / "model", **options)
    return Analyzer.load(tmp_path / "model")


def pairs(result):
    return {(opinion.aspect, opinion.polarity) for opinion in result.opinions}


@pytest.mark.parametrize("name", [name for name in NAMES if name.startswith("2016")])
def test_a_2016_system_gives_a_polarity_and_nothing_else(models, name):
    results = models[name].analyze_many(["Lần này tai nghe rất tốt.", "Có vẻ máy ảnh quá tệ.", " "])
    assert [result.polarity for result in results] == ["positive", "negative", None]
    first = results[0]
    assert (first.domain, first.opinions, first.predicted_rating) == ("general", (), None)


@pytest.mark.parametrize("name", [name for name in NAMES if name.startswith("2018")])
def test_a_2018_system_gives_pairs_without_evidence(models, name):
    result = models[name].analyze("Nói chung lễ tân quá tệ, phòng ngủ quá tệ.")
    assert pairs(result) == {("SERVICE#GENERAL", "negative"), ("ROOMS#GENERAL", "negative")}
    assert (result.domain, result.polarity, result.confidence) == ("hotel", None, None)
    assert {(one.evidence, one.start, one.confidence) for one in result.opinions} == {(None,) * 3}


def test_only_learners_with_probabilities_give_a_confidence(models):
    assert models["2016-sa1"].analyze("Màn hình rất tốt").confidence > 0.5
    assert models["2016-sa4"].analyze("Màn hình rất tốt").confidence is None


def test_two_stages_judge_each_aspect_on_its_own(tmp_path):
    room, price = "ROOMS#GENERAL", "HOTEL#PRICES"
    examples = 20 * [
        Example("phòng và giá đều nhỏ", opinions=((room, "negative"), (price, "positive"))),
        Example("phòng và giá đều lớn", opinions=((room, "positive"), (price, "negative"))),
    ]
    results = trained("2018-sa1", examples, tmp_path).analyze_many(e.text for e in examples[:2])
    assert list(map(pairs, results)) == [set(example.opinions) for example in examples[:2]]


@settings(max_examples=10)
@given(st.lists(st.text() | st.sampled_from(["giá quá tệ", "lễ tân rất tốt"]), max_size=4))
def test_a_result_does_not_depend_on_its_batch(models, texts):
    for model in models.values():
        for together, text in zip(model.analyze_many(texts), texts, strict=True):
            alone = model.analyze(text)
            assert (together.polarity, together.opinions) == (alone.polarity, alone.opinions)


def test_threads_can_share_the_segmenter(models, hotel_reviews):
    model, texts = models["2018-sa1"], [example.text for example in hotel_reviews]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model.analyze, texts)) == model.analyze_many(texts)


def test_words_are_segmented_and_tagged():
    document = Document("Khách sạn này rất sạch sẽ :))")
    assert document.words == ["khách_sạn", "này", "rất", "sạch_sẽ", ":))"]
    assert document.tags[0] == "N"
    assert document.content_words[:2] == ["khách_sạn", "sạch_sẽ"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", NAMES)
def test_two_reviews_of_one_word_are_enough(name, tmp_path):
    examples = [
        Example("ổn", "positive", (("PIN", "positive"),)),
        Example("?", "negative", (("PIN", "positive"),)),
        Example(" ", "neutral", ()),
    ]
    result = trained(name, examples, tmp_path).analyze("ổn")
    if name.startswith("2018"):
        assert (result.domain, pairs(result)) == ("custom", {("PIN", "positive")})
    else:
        assert result.polarity in ("positive", "negative")


@pytest.mark.parametrize("name", ["2016-sa2", "2016-sa2/lstm-vietsentiwordnet"])
def test_the_seed_decides_the_model(name, models, comments, tmp_path):
    same, other = (trained(name, comments, tmp_path, seed=seed).analyze("tốt") for seed in (0, 1))
    assert same == models[name].analyze("tốt") != other


def test_the_manifest_names_the_resources(models, comments, invented_data, tmp_path):
    lists, phrases = "model-labelled word lists", "model-labelled phrase dictionaries"
    assert models["2016-sa1"].manifest.settings["resources"] == [phrases, lists]
    assert models["2016-sa3"].manifest.settings["resources"] == []
    for name, expected in {
        "2016-sa1": ["VietSentiWordNet", "VnEmoLex", phrases, lists],
        "2016-sa6": [lists, "vectors from the training text and 50 corpus reviews"],
    }.items():
        model = trained(name, comments, tmp_path, resources=invented_data, dev=comments[:9])
        assert model.manifest.settings["resources"] == expected
        assert model.manifest.settings["dev_scores"]["accuracy"] == 100


def test_the_dictionaries_hold_phrases_with_and_without_accents():
    rows = (
        Resources(None).lexicon("phrase dictionaries").rows(["xách_dép", "xach_dep", "tốt", "te"])
    )
    assert rows.tolist() == [[0, 1], [0, 1], [1, 0], [0, 0]]


def test_a_lexicon_averages_the_senses_of_a_term(invented_data):
    lexicon = Resources(invented_data).lexicon("VietSentiWordNet")
    rows = lexicon.rows(["tốt", "tuyệt_vời", "chán", "bàn"]).tolist()
    assert rows == [[0.5, 0.125], [0.75, 0], [0, 0.5], [0, 0]]


def test_mistakes_name_the_cause(comments, hotel_reviews, tmp_path):
    (tmp_path / "lexicons").mkdir()
    (tmp_path / "lexicons/VnEmoLex.csv").write_text("word,Positive,Negative\nhay,1,0\nvui\n")
    for name, examples, options, message in [
        ("sa3", comments, {}, "Unknown system 'sa3'. Choose from: 2016-sa1"),
        ("2016-sa8", comments, {}, "published no method"),
        ("2016-sa2/rnn", comments, {}, "2016-sa2/lstm-words"),
        ("2016-sa3", hotel_reviews, {}, "learns an overall polarity.*choose a 2018 system"),
        ("2018-sa3", comments, {}, "learns aspects.*choose a 2016 system"),
        ("2016-sa3", comments, {"dev": hotel_reviews}, "the dev data lacks"),
        ("2016-sa3", comments[:1], {}, "nothing to tell apart"),
        ("2016-sa1", comments, {"resources": tmp_path / "typo"}, "holds none of lexicons/"),
        ("2016-sa1", comments, {"resources": tmp_path}, r"VnEmoLex\.csv, line 3"),
    ]:
        with pytest.raises(KhencheError, match=message):
            trained(name, examples, tmp_path, **options)
    assert not (tmp_path / "model").exists()


def test_an_interrupted_network_is_not_saved(comments, tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(MLPClassifier, "_backprop", interrupt)
    with pytest.raises(KeyboardInterrupt):
        trained("2016-sa2", comments, tmp_path)
    assert not (tmp_path / "model").exists()


def rewrite(folder, change, **settings):
    """Change a saved system, and make its checksum agree."""
    path = folder / "system.skops"
    classifier = skops.io.load(path, trusted=TRUSTED)
    change(classifier)
    skops.io.dump(classifier, path)
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest["settings"] |= settings
    manifest["crc32"][path.name] = zlib.crc32(path.read_bytes())
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_a_saved_system_cannot_bring_in_a_function(comments, tmp_path):
    folder = trained("2016-sa4", comments, tmp_path).folder
    rewrite(folder, lambda system: setattr(system, "fitted", FunctionTransformer(json.dumps)))
    with pytest.raises(KhencheError, match="no part of a campaign system"):
        Analyzer.load(folder)


def test_a_tree_that_points_outside_itself_is_refused(comments, tmp_path):
    folder = trained("2016-sa3", comments, tmp_path).folder

    def damage(system):
        np.put(system.fitted.estimators_[0].estimators_[5].tree_.children_right, 0, 10**6)

    rewrite(folder, damage)
    with pytest.raises(KhencheError, match="damaged"):
        Analyzer.load(folder)


@pytest.mark.filterwarnings("error")
def test_another_scikit_learn_is_named_only_where_the_model_fails(comments, tmp_path):
    model = trained("2016-sa4", comments, tmp_path)
    rewrite(model.folder, lambda system: None, **{"scikit-learn": "1.0.0"})
    assert Analyzer.load(model.folder).analyze("rất tốt") == model.analyze("rất tốt")
    rewrite(model.folder, lambda system: delattr(system.fitted, "coef_"))
    with pytest.raises(KhencheError, match=r"does not work with.*install scikit-learn==1\.0\.0"):
        Analyzer.load(model.folder)


@pytest.mark.parametrize("name", ["2016-sa6", "2018-sa1"])
def test_a_released_system_gives_what_it_gave(released, name):
    folder = released / "campaign-systems"
    model = Analyzer.load(folder / name)
    for text, (polarity, found) in json.loads((folder / "answers.json").read_bytes())[name].items():
        result = model.analyze(text)
        assert (result.polarity, pairs(result)) == (polarity, set(map(tuple, found)))


def test_the_commands_train_score_and_use_a_system(khenche, hotel_reviews, tmp_path):
    write_labelled(hotel_reviews, tmp_path / "hotel.txt")
    done = khenche("train", "--system", "2018-sa3", "hotel.txt", "-o", "model", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    scored = khenche("evaluate", "hotel.txt", "--model", "model", "--json", cwd=tmp_path)
    assert json.loads(scored.stdout)["phase_b"]["f1"] > 90
    analysed = khenche("analyze", "-", "--model", "model", input="Lễ tân quá tệ\n", cwd=tmp_path)
    [opinion] = json.loads(analysed.stdout)["opinions"]
    assert (opinion["aspect"], opinion["evidence"]) == ("SERVICE#GENERAL", None)
