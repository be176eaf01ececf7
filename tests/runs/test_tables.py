import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from evocircuit import InputError
from runs.data import limits
from runs.data.dataset import prepare
from runs.data.settings import DataSettings


def prepared(data, labels=None, seed=0, **settings):
    return prepare(data, labels, DataSettings(**settings), seed)


def saved(content, name="data.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def csv(table, **options):
    return table.to_csv(**{"index": False} | options)


def workbook(table):
    table.to_excel("data.xlsx", index=False, startrow=2)
    return "data.xlsx"


def sheets(**tables):
    with pd.ExcelWriter("book.xlsx") as book:
        for name, table in tables.items():
            table.to_excel(book, sheet_name=name, index=False)
    return "book.xlsx"


SAVED = {
    "plain": lambda table: saved(csv(table)),
    "semicolons and decimal commas": lambda table: saved(csv(table, sep=";", decimal=",")),
    "quoted decimal commas": lambda table: saved(csv(table, decimal=",")),
    "pipes": lambda table: saved(csv(table, sep="|")),
    "aligned with spaces": lambda table: saved(table.to_string(index=False)),
    "spaces after commas": lambda table: saved(csv(table).replace(",", ", ")),
    "gzip": lambda table: saved(gzip.compress(csv(table).encode()), "data.csv.gz"),
    "byte-order mark": lambda table: saved(csv(table).encode("utf-8-sig")),
    "Excel's Unicode text": lambda table: saved(csv(table, sep="\t", lineterminator="\r\n").encode("utf-16"), "a.txt"),
    "Windows-1252": lambda table: saved(csv(table).encode("cp1252")),
    "an accent as a second character": lambda table: saved(csv(table).replace("ü", "u\u0308", 1)),
    "old Mac line ends": lambda table: saved(csv(table, lineterminator="\r")),
    "unnamed index": lambda table: saved(csv(table, index=True)),
    "R's row names": lambda table: saved(csv(table, index=True)[1:]),
    "title and empty rows": lambda table: saved(
        "Greenhouse log,,,\nSite:,north,,\n\n" + csv(table).replace("\n", "\n,,,\n", 3)
    ),
    "separator hint": lambda table: saved("sep=;\n" + csv(table, sep=";")),
    "trailing separators": lambda table: saved(csv(table).replace("\n", ",\n")),
    "workbook": workbook,
    "a named sheet": lambda table: sheets(old=table.head(100), **{"run #2": table}) + "#run #2",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_gives_what_its_dataframe_gives(table, form):
    table = table.replace({"green": "grün"})
    from_file, expected = prepared(SAVED[form](table)), prepared(table)
    assert from_file.digest() == expected.digest()
    assert from_file.description == expected.description


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_a_built_in_set_is_what_scikit_learn_loads(name):
    theirs = getattr(datasets, f"load_{name}")(as_frame=True)
    ours, expected = prepared(name), prepared(theirs.data.assign(label=np.take(theirs.target_names, theirs.target)))
    assert (ours.digest(), ours.description) == (expected.digest(), expected.description)


def test_a_workbook_gives_its_only_table_and_asks_which_of_several(table):
    dataset = prepared(sheets(about=pd.DataFrame({"Site": ["north"]}), readings=table, spare=pd.DataFrame()))
    assert dataset.digest() == prepared(table).digest()
    assert "Read the sheet 'readings'" in dataset.description.notes[0]
    with pytest.raises(InputError, match=r"'train', 'test' could all be the table.*book\.xlsx#train"):
        prepared(sheets(train=table, test=table.head(60)))
    with pytest.raises(InputError, match="Did you mean 'test'"):
        prepared("book.xlsx#tests")


def test_a_workbook_keeps_whole_numbers_as_labels_and_its_row_numbers(table):
    assert prepared(workbook(table.assign(state=np.arange(240) % 3))).description.classes == ["0", "1", "2"]
    with pytest.raises(InputError, match="'warmth', line 14: 'warm' is not a number"):
        prepared(workbook(with_cell(table, "warmth", "warm")))


def test_none_is_a_gap_among_measurements_and_a_category_among_words(table):
    written = with_cell(table, "warmth", "None").assign(colour=np.resize(["none", "1", "2", "many"], 240))
    dataset = prepared(saved(csv(written)))
    assert dataset.digest() == prepared(written).digest()
    assert [own.equals for own in dataset.description.features[2:]] == ["1", "2", "many", "none"]


def test_a_text_column_becomes_one_input_per_value(table):
    dataset = prepared(table)
    assert [feature[:2] for feature in dataset.description.features[2:]] == [("colour", "green"), ("colour", "red")]
    np.testing.assert_array_equal(dataset.values[:, 3], table.colour == "red")
    assert [dataset.description.classes[label] for label in dataset.labels] == table.state.tolist()


def test_arrays_and_files_without_a_header_are_numbered(table):
    numbers = table[["humidity", "warmth"]]
    from_arrays = prepared(numbers.to_numpy(), table.state.tolist())
    assert from_arrays.description.columns == ["x0", "x1"]
    assert prepared(saved(csv(numbers.assign(state=table.state), header=False))).digest() == from_arrays.digest()


def test_labels_stay_as_they_are_spelled(table):
    for names in (["None", "NA", "null"], ["01", "1.50", "10"]):
        relabelled = table.assign(state=np.resize(names, len(table)))
        assert set(prepared(saved(csv(relabelled))).description.classes) == set(names)


def test_the_target_is_label_or_else_the_last_column_with_no_other_part(table):
    assert prepared(table.rename(columns={"colour": "Label"})).description.target == "Label"
    assert prepared(table.assign(split=np.resize(["train"] * 3 + ["test"], 240))).description.target == "state"
    with pytest.raises(InputError, match="Did you mean 'state'"):
        prepared(table, target="stat")


@pytest.mark.parametrize(
    ("cells", "settings", "expected"),
    [
        (["1,234.5", "999", "$12"], {}, [1234.5, 999, 12]),
        (["1.234,5", "2.000", "12 %"], {}, [1234.5, 2000, 12]),
        (["1,234", "999", "5"], {"decimal": "."}, [1234, 999, 5]),
        (["1,234", "999", "5"], {"decimal": ","}, [1.234, 999, 5]),
    ],
)
def test_numbers_are_read_as_people_write_them(table, cells, settings, expected):
    written = table[["state"]].assign(mass=np.resize(cells, 240))
    assert prepared(saved(csv(written, sep=";")), target="state", **settings).values[:3, 0].tolist() == expected


def test_missing_values_take_the_training_median_and_are_reported(table):
    written = table.astype({"humidity": object})
    written.loc[[3, 4, 5], "humidity"] = ["", "n/a", "?"]
    written.loc[7, "state"] = ""
    dataset = prepared(saved(csv(written)))
    known = np.setdiff1d(dataset.rows[dataset.split == 0], [3, 4, 5])
    assert dataset.values[3:6, 0].tolist() == [table.humidity[known].median()] * 3
    assert 7 not in dataset.rows
    assert "line 9: the label is missing" in dataset.description.notes[0]
    assert "'humidity' lacks 3" in dataset.description.notes[1]


def test_ids_dates_and_constants_are_left_out_and_reported(table):
    extras = {
        "sample": np.arange(240) + 100,
        "plant_id": np.arange(240) // 9,
        "tag": [f"t{at}" for at in range(240)],
        "day": np.resize(["01/02/2024", "02/02/2024"], 240),
        "Sample date": 45323 + np.arange(240) // 9,
        "end date": ["open", *(45400 + np.arange(239) // 9)],
        "firmware": 3,
    }
    dataset = prepared(saved(csv(table.assign(**extras))), target="state")
    assert dataset.digest() == prepared(table).digest()
    assert all(any(repr(name) in note for note in dataset.description.notes) for name in extras)
    assert len(prepared(table.assign(**extras), target="state", columns=["sample"]).description.features) == 1


def with_cell(table, column, value):
    changed = table.astype({column: object})
    changed.loc[10, column] = value
    return changed


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: with_cell(table, "warmth", "2O.5"), "'warmth', line 12: '2O.5' is not a number"),
        (lambda table: with_cell(table, "warmth", "inf"), "'warmth', line 12: the number is infinite"),
        (lambda table: with_cell(table, "state", "Dry"), "'state', line 12: 'dry', 'Dry' differ only in letter case"),
        (lambda table: with_cell(table, "state", "dry."), "'state', line 12: 'dry', 'dry.' differ only in"),
        (lambda table: table.assign(humidity="1,234", warmth=1), "'humidity', line 2: the comma in '1,234'"),
        (lambda table: table.assign(state="dry"), "single class, 'dry'"),
        (lambda table: table.assign(state=table.warmth), "continuous"),
        (lambda table: table.assign(state=[f"s{at}" for at in range(240)]), "looks like an ID"),
        (lambda table: table.assign(split="learn"), "'split', line 2: 'learn' is not train, valid or test"),
        (lambda table: table.rename(columns={"warmth": "humidity"}), "More than one column is called 'humidity'"),
        (lambda table: table[["state"]], "No column is left"),
        (lambda table: table.head(0), "no rows"),
        (lambda table: table.head(4), "too few to split"),
    ],
)
def test_unusable_data_is_refused_by_column_and_row(table, spoil, message):
    with pytest.raises(InputError, match=message):
        prepared(saved(csv(spoil(table))))


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "a.csv", "empty"),
        (bytes(range(256)), "a.csv", "not a text table"),
        (b"plain", "a.csv.gz", "Cannot read"),
        (b"plain", "a.xlsx", "Cannot read"),
        (b"a,b\n1,x\n2,y\n3,4,x\n5,y\n", "a.csv", "line 4"),
        (b"a,b\n3,4,5,x\n1,x\n2,y\n5,y\n", "a.csv", "line 2"),
    ],
)
def test_a_file_that_is_no_table_is_refused(content, name, message):
    with pytest.raises(InputError, match=message):
        prepared(saved(content, name))


def test_letter_case_can_be_merged_or_kept(table):
    mixed = with_cell(table, "state", "DAMP")
    assert prepared(mixed, letter_case="merge").digest() == prepared(table).digest()
    assert "DAMP" in prepared(mixed, letter_case="keep").description.classes


def test_data_past_the_limits_is_refused():
    with pytest.raises(InputError, match="2,001 columns"):
        prepared(np.zeros((5, limits.MAX_COLUMNS + 1)))


def test_the_default_split_is_stratified_and_follows_the_seed(table):
    dataset = prepared(table)
    assert pd.crosstab(dataset.labels, dataset.split).to_numpy().tolist() == [[48, 16, 16]] * 3
    assert (dataset.split == prepared(table).split).all()
    assert (dataset.split != prepared(table, seed=1).split).any()


def test_a_class_too_rare_to_split_is_trained_on_and_reported(table):
    dataset = prepared(with_cell(table, "state", "frozen"))
    assert dataset.split[10] == 0
    assert "no test row has the class 'frozen'" in dataset.description.notes[-1]


def test_a_split_column_is_honoured_and_lends_validation_rows(table):
    stated = np.resize(["Train"] * 4 + ["TEST"], 240)
    split = prepared(table.assign(split=stated)).split
    np.testing.assert_array_equal(split == 2, stated == "TEST")
    assert (split == 1).sum() == 48


@pytest.mark.parametrize("groups", [3, 4, 12, 120])
@pytest.mark.parametrize("chronological", [False, True])
def test_a_group_stays_in_one_split(table, groups, chronological):
    plant = np.arange(240) * groups // 240
    dataset = prepared(table.assign(plant=plant), group="plant", chronological=chronological)
    assert pd.Series(dataset.split).groupby(plant).nunique().max() == 1
    assert set(dataset.split) == {0, 1, 2}
    assert "plant" not in dataset.description.columns


def test_a_chronological_split_keeps_the_order_and_refuses_a_table_sorted_by_class(table):
    assert prepared(table, chronological=True).split.tolist() == [0] * 144 + [1] * 48 + [2] * 48
    with pytest.raises(InputError, match="no training rows of 'wet'"):
        prepared(table.sort_values("state"), chronological=True)
