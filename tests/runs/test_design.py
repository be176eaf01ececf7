from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import evocircuit as ec
from runs.accuracy import wilson_interval
from tests.support import QUICK, sensor_table


@pytest.fixture(scope="module")
def numeric(tmp_path_factory):
    """A design that reads only numbers."""
    return ec.evolve(sensor_table().drop(columns="colour"), out=tmp_path_factory.mktemp("numeric"), **QUICK).best


def test_predict_matches_columns_by_name(finished, table):
    expected = finished.best.predict(table)
    assert (expected == table.state).mean() > 0.8
    shuffled = table.drop(columns="state").iloc[:, ::-1].rename(columns=str.upper).assign(extra=1)
    shuffled.to_csv("rows.csv", sep=";", decimal=",")
    for rows in (shuffled, "rows.csv", table.drop(columns="state").to_numpy()):
        np.testing.assert_array_equal(finished.best.predict(rows), expected)
    assert finished.best.predict(table.iloc[5]).tolist() == [expected[5]]


def test_predict_refuses_rows_that_do_not_fit(finished, table):
    with pytest.raises(ec.InputError, match=r"lacks the column\(s\) 'humidity'"):
        finished.best.predict(table.drop(columns="humidity"))
    with pytest.raises(ec.InputError, match="2 unnamed column"):
        finished.best.predict(np.zeros((4, 2)))


def test_predict_reports_a_filled_gap(finished, table, caplog):
    table.loc[0, "humidity"] = np.nan
    assert len(finished.best.predict(table)) == len(table)
    assert "'humidity' lacks 1" in caplog.text


@pytest.mark.parametrize("gap", ["NA", "?", "-", "NaN"])
@pytest.mark.parametrize("separator", [",", ", ", "\t", " "])
@pytest.mark.parametrize("two_lines", [False, True])
def test_predict_answers_for_a_row_of_gaps_but_not_for_an_empty_one(gap, separator, two_lines, numeric, table):
    rows = table[["humidity", "warmth"]].head(40).copy()
    rows.loc[[0, 17, 39]] = np.nan
    lines = [separator.join(gap if np.isnan(own) else str(own) for own in row) for row in rows.to_numpy()]
    lines[5] = f'"{rows.humidity[5]}\n"{separator}{rows.warmth[5]}' if two_lines else lines[5]
    lines = [separator.join(rows), *lines[:17], "", separator, *lines[17:], "", ""]
    Path("rows.csv").write_text("\n".join(lines))
    np.testing.assert_array_equal(numeric.predict("rows.csv"), numeric.predict(rows))


def test_predict_answers_for_a_row_that_has_only_its_index(numeric, table):
    rows = table[["humidity", "warmth"]].copy()
    rows.loc[17] = np.nan
    rows.to_csv("rows.csv")
    np.testing.assert_array_equal(numeric.predict("rows.csv"), numeric.predict(rows))


def test_labels_that_were_numbers_come_back_as_numbers(table):
    values, labels = table[["humidity", "warmth"]].to_numpy(), np.arange(len(table)) % 3 * 5
    design = ec.evolve(values, labels, **QUICK).best
    assert (design.predict(values) == labels).mean() == design.evaluate(values, labels, variation=0, margin=0)[
        "accuracy"
    ]


def test_a_saved_design_loads_as_it_was(finished):
    finished.best.save("copy.json")
    assert ec.Design.load("copy.json") == finished.best
    assert str(finished.folder) not in (finished.folder / "best.json").read_text()


def test_evaluate_uses_the_test_rows_and_the_designs_own_conditions(finished, table):
    split = np.loadtxt(finished.folder / "split.csv", str, delimiter=",", skiprows=1)[:, 1]
    report = finished.best.evaluate(table.assign(split=split))
    assert (report["split"], report["rows"], report["conditions"]["variation"]) == ("test", 48, 0.05)
    assert report["accuracy"] == pytest.approx(finished.metrics["test"]["accuracy"], abs=0.01)


def test_evaluate_reports_spread_yield_and_lifetime(finished, table):
    report = finished.best.evaluate(table, variation=0.2, aging=True)
    at_p5 = finished.best.evaluate(table, variation=0.2, aging=True, yield_at=report["accuracy_p5"])
    assert report["accuracy_p5"] < report["accuracy"]
    assert at_p5["yield"] == pytest.approx(0.95, abs=0.015)
    assert [age["days"] for age in report["lifetime"]] == [0, 1, 3, 7, 14, 37]
    assert report["lifetime"][0]["accuracy"] == pytest.approx(
        finished.best.evaluate(table, variation=0.2)["accuracy"], abs=0.02
    )
    assert report["lifetime"][-1]["accuracy"] < report["lifetime"][0]["accuracy"]


def test_evaluate_names_an_unknown_class_or_condition(finished, table):
    with pytest.raises(ec.InputError, match="row 2: 'soaked' is not one of the classes"):
        finished.best.evaluate(table.replace({"wet": "soaked"}))
    with pytest.raises(ec.InputError, match="Did you mean 'variation'"):
        finished.best.evaluate(table, variaton=0)


@pytest.mark.parametrize(("right", "rows"), [(0, 10), (27, 30), (500, 500)])
def test_the_confidence_interval_is_wilsons(right, rows):
    expected = stats.binomtest(right, rows).proportion_ci(method="wilson")
    np.testing.assert_allclose(wilson_interval(right / rows, rows), expected, atol=1e-6)
