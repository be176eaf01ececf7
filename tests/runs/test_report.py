"""The pages, in headless Chromium."""

import io
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains

import evocircuit as ec
from evocircuit.cli import main
from tests.support import HOSTILE, QUICK

pytestmark = pytest.mark.xdist_group("browser")


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    arguments = ["--headless", "--disable-gpu", "--disable-dev-shm-usage", "--window-size=1280,1000", "--no-first-run"]
    arguments += ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    for argument in (*arguments, "--host-resolver-rules=MAP * ~NOTFOUND", *["--no-sandbox"] * (os.geteuid() == 0)):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    # With both paths given, selenium downloads nothing.
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver") or "chromedriver")) as driver:
        yield driver


def opened(browser, page):
    """Open a page on its own, away from its folder."""
    browser.get(Path(shutil.copy(page, "page.html")).absolute().as_uri())
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert browser.execute_script("return document.body.scrollWidth <= innerWidth")
    return lambda selector: browser.find_elements("css selector", selector)


def shown(find):
    (section,) = (own for own in find("section") if own.is_displayed())
    return section


def test_any_design_can_be_chosen_from_the_chart_or_the_table(browser, finished):
    find, front = opened(browser, finished.report()), finished.front
    assert shown(find).text.startswith(front.design[front.best].item())
    last = len(front) - 1
    ActionChains(browser).move_to_element(find(f"#design-{last}-area_mm2 use")[0]).click().perform()
    assert shown(find).text.startswith(front.design[last])
    assert find("#designs input")[last].is_selected()
    find("#designs input")[1].click()
    assert shown(find).text.startswith(front.design[1])
    assert {own.get_attribute("id")[:9] for own in find("#stresses .chosen, #front .chosen")} == {"design-1-"}


def test_the_page_shows_the_designs_own_values(browser, finished, table):
    find = opened(browser, finished.report())
    section, test = shown(find), table[pd.read_csv(finished.folder / "split.csv").split == "test"]
    counts = [
        [int(own.text or 0) for own in row.find_elements("tag name", "td")]
        for row in section.find_elements("css selector", ".confusion tr + tr")
    ]
    assert counts == pd.crosstab(test.state, finished.best.predict(test)).to_numpy().tolist()
    drawn = [own.text for own in section.find_elements("css selector", ".drawing text")]
    values = [
        float(text[:-1]) * {"k": 1e3, "M": 1e6}[text[-1]]
        for text in drawn
        if text[:-1].replace(".", "").isdigit() and text[-1] in "kM"
    ]
    ohms = [own.ohm for neuron in finished.best.blueprint.neurons for own in neuron.resistors()]
    assert sorted(values) == pytest.approx(sorted(ohms), rel=0.005)
    for breakdown, term in zip(section.find_elements("class name", "breakdown"), ["area_mm2", "power_uw"], strict=True):
        shares = [float(own.text) for own in breakdown.find_elements("css selector", "td:nth-child(2)")]
        assert sum(shares) == pytest.approx(finished.metrics[term], rel=0.05)


@pytest.mark.parametrize("hardware", ["printed", "mrdanna"])
def test_hostile_names_stay_text(browser, hostile, hardware):
    find = opened(browser, hostile[hardware][0].folder / "report.html")
    assert (len(find("script")), find("img, b, iframe")) == (1, [])
    assert HOSTILE["classes"][0] in shown(find).text
    assert bool(shown(find).find_elements("class name", "activity")) == (hardware == "mrdanna")


def test_a_comparison_has_a_report(browser, table):
    names = HOSTILE["classes"]
    comparison = ec.compare(
        table, dict.fromkeys(names, "accuracy"), seeds=2, **QUICK | {"report": True, "generations": 1}
    )
    find = opened(browser, comparison.folder / "report.html")
    assert find("script, img, b") == []
    assert {names[0], names[1]} <= {own.text for own in find(".chart text")}
    assert pd.read_csv(comparison.folder / "runs.csv").fitness[2] == f"'{names[1]}"


def test_a_best_design_that_is_not_on_the_front_is_shown_too(browser, table):
    result = ec.evolve(table, fitness="neurons - accuracy", **QUICK | {"report": True})
    assert not result.front.best.any()
    assert shown(opened(browser, result.folder / "report.html")).text.startswith("best.json")


def test_a_moved_run_gets_its_report_from_the_command(finished, capsys):
    shutil.copytree(finished.folder, "moved", ignore=shutil.ignore_patterns("*.html"))
    assert main(["report", "moved"]) == 0
    assert Path(capsys.readouterr().out.strip()).read_text("utf-8") == finished.report().read_text("utf-8")


def test_plots_are_figures_and_results_display_in_a_notebook(hostile):
    (printed, table), (spiking, _) = hostile["printed"], hostile["mrdanna"]
    figures = [plot(result) for plot in (ec.plots.front, ec.plots.history) for result in (printed, spiking)]
    figures += [
        plot(own.best)
        for plot in (ec.plots.schematic, ec.plots.confusion, ec.plots.costs)
        for own in (printed, spiking)
    ]
    figures += [ec.plots.robustness(printed.best, table), ec.plots.raster(spiking.best)]
    for figure in figures:
        figure.savefig(io.BytesIO(), format="png")
    assert [line.get_ydata()[0] for line in figures[0].axes[0].lines] == list(printed.front.accuracy)
    variation = figures[-2].axes[0].lines[0]
    assert variation.get_ydata()[0] == printed.best.evaluate(table, variation=0)["accuracy"]
    assert printed._repr_html_().count("<svg") == 2
    assert "<img" not in printed._repr_html_() + printed.best._repr_svg_() + figures[6]._repr_svg_()
