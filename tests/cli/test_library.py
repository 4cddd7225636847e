"""`stabproof library`."""

import pytest


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("Pinsker's inequality", "pinsker"),
        ("projections", "project"),
        ("cocoercivity", "coerc"),
        ("tonelli", "tonelli"),
    ],
)
def test_the_best_match_comes_first(command, query, name):
    first = command("library", *query.split(), "--json").json["results"][0]
    assert name in (first["name"] + first["title"]).lower()


def test_a_result_says_what_to_import(command):
    assert command("library", "ball", "convex").out.startswith("import convexity\nlemma ball_is_convex")


def test_no_match_is_said(command):
    printed = command("library", "zzyzx")
    assert (printed.status, printed.out) == (3, "0 results for `zzyzx`\n")
