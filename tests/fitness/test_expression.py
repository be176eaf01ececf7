import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evocircuit as ec
from fitness.expression import Number, Operation, Term
from fitness.goal import make_goal

MEASURED = {"accuracy": np.array([0.9, 0.8, 0.7]), "area_mm2": np.array([200.0, 100, 90]), "recall": np.eye(3)}
TERMS = ("accuracy", "area_mm2")


def score(fitness, budgets=None, terms=()):
    return make_goal(fitness, budgets or {}, TERMS, terms).score(MEASURED)


def test_text_and_python_give_the_same_fitness():
    expected = MEASURED["accuracy"] - 0.002 * MEASURED["area_mm2"]
    for fitness in (
        " accuracy - 2e-3 * area_mm2",
        ec.terms.accuracy - np.float64(0.002) * ec.terms.area_mm2,
        lambda m: m.accuracy - 0.002 * m.area_mm2,
    ):
        np.testing.assert_allclose(score(fitness), expected)
    np.testing.assert_allclose(score("-min(area_mm2, 95)**2 / 2"), [-4512.5, -4512.5, -4050])


def test_text_and_budgets_can_name_a_users_term():
    def first_recall(m):
        return m.recall[:, 0]

    np.testing.assert_allclose(score("accuracy + first_recall", terms=[first_recall]), [1.9, 0.8, 0.7])
    assert score("accuracy", {"first_recall": 0.5}, [first_recall]).argmax() == 1


@given(
    st.recursive(
        st.sampled_from([Term("accuracy"), Term("area_mm2"), Number(2.0), Number(-0.5), Number(1e-7)]),
        lambda inner: st.builds(Operation, st.sampled_from(["+", "-", "*", "/", "**", "max"]), st.tuples(inner, inner)),
        max_leaves=8,
    )
)
def test_an_expression_survives_being_written_as_text(expression):
    np.testing.assert_array_equal(score(str(expression)), score(expression))
    assert str(make_goal(str(expression), {}, TERMS).fitness) == str(expression)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("acuracy", "Did you mean 'accuracy'"),
        ("__import__('os').mkdir('ran')", "cannot contain"),
        ("accuracy.real", "cannot contain"),
        ("accuracy^2", "cannot contain"),
        ("accuracy -", "Cannot read"),
        ("", "Cannot read"),
        ("min(accuracy)", "takes 2"),
        ("-" * 500 + "accuracy", "deep"),
        ("accuracy+" * 500, "longer"),
    ],
)
def test_text_that_is_not_arithmetic_is_refused_and_not_run(text, message, tmp_path):
    with pytest.raises(ec.InputError, match=message):
        score(text)
    assert not list(tmp_path.iterdir())


def test_designs_over_budget_rank_by_their_excess_and_nan_ranks_last():
    assert score("accuracy", {"area_mm2": 95}).argsort().tolist() == [0, 1, 2]
    assert score(lambda m: [np.nan, -1e9, np.inf], {"area_mm2": 95}).tolist()[::2] == [-np.inf, -np.inf]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda m: m.recall, "one number per design"),
        (lambda m: m.recal, "Did you mean 'recall'"),
        (lambda m: m.accuracy.fill(1), "read-only"),
    ],
)
def test_a_faulty_term_is_named(function, message):
    with pytest.raises(ec.TermError, match=f"'mine'.*{message}"):
        score(ec.term(function, name="mine"))


def test_two_terms_cannot_share_a_name():
    with pytest.raises(ec.InputError, match="Two terms are called 'custom'"):
        score(ec.term(lambda m: 1) + ec.term(lambda m: 2))
