"""The HTML report, as Chromium shows it."""

import re
from pathlib import Path

import pytest

import stabproof
from stabproof.report import plots

SHOWCASE = Path(__file__).parent / "data" / "showcase.proof"
MARKUP = "</title><img src=x onerror=alert(1)><script>document.title=1</script>"
# The page allows no script, so a frame around it does the clicking and the measuring.
OBSERVER = """<iframe src="appendix.html" width="1200" height="800" onload="
  const page = this.contentDocument, all = query => [...page.querySelectorAll(query)];
  const shown = () => all('article').filter(each => each.offsetHeight).map(each => each.id);
  const fraction = page.querySelector('#log-gap mfrac'), [top, bottom] = [...fraction.children];
  const seen = {
    stacked: top.getBoundingClientRect().bottom <= bottom.getBoundingClientRect().top,
    dead_links: all('a').map(each => each.getAttribute('href')).filter(to => !page.getElementById(to.slice(1))),
    fetched: this.contentWindow.performance.getEntriesByType('resource').length,
    foreign: all('script, img, iframe, merror').length,
    title: page.querySelector('#hostile .title').textContent,
    verdicts: all('#slip .step').map(each => each.querySelector('.alert, .verdict').textContent),
    witness_is_drawn: page.querySelector('#halved .witness circle').getBoundingClientRect().width > 0,
    uses: all('#leaning .uses a').map(each => each.title),
    too_wide: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    before: shown(),
  };
  page.getElementById('filter').click();
  seen.after = shown();
  document.getElementById('seen').textContent = JSON.stringify(seen);
"></iframe><pre id="seen"></pre>"""


@pytest.fixture(scope="module")
def seen(tmp_path_factory, browser):
    folder = tmp_path_factory.mktemp("page")
    hostile = f'\n# {MARKUP}\nlemma hostile "{MARKUP}"\n  show x^2 >= 0\n'
    (folder / "showcase.proof").write_text(SHOWCASE.read_text("utf-8") + hostile, "utf-8")
    stabproof.report([folder / "showcase.proof"], out=folder, format="html")
    return browser(folder, OBSERVER)


def test_the_mathematics_is_typeset_and_nothing_is_fetched(seen):
    assert (seen["stacked"], seen["fetched"], seen["too_wide"]) == (True, 0, False)


def test_users_text_stays_text(seen):
    assert (seen["title"], seen["foreign"]) == (f"({MARKUP})", 0)


def test_each_step_has_its_verdict(seen):
    assert seen["verdicts"] == ["FALSE", "proved"]


def test_links_lead_to_what_a_result_uses(seen):
    assert seen["dead_links"] == []
    assert "cited_bound" in seen["uses"]


def test_the_filter_leaves_what_is_not_proved(seen):
    assert {"split", "halved", "slip"} <= set(seen["before"])
    assert seen["after"] == ["slip", "cited-bound", "leaning"]


def test_a_refuted_bound_shows_its_witness_in_a_plot(seen):
    assert seen["witness_is_drawn"]


def test_a_plot_spans_the_range_of_the_hypotheses_and_marks_the_witness():
    result = stabproof.prove("x^2 <= 3", given=["0 <= x <= 2"])
    plot = plots.plot(result)
    assert [tick.label for tick in plot.sides.across] == ["0", "0.5", "1", "1.5", "2"]
    assert plot.sides.witness == plots.LEFT + (plots.RIGHT - plots.LEFT) * float(result.witness["x"]) / 2
    assert plot.difference.dots[0] > plot.difference.zero


def test_a_curve_has_a_gap_at_a_pole():
    plot = plots.plot(stabproof.prove("1/x <= 1/x", given=["-1 <= x <= 1"]))
    assert plot.sides.curves[0].count("M") == 2


def test_a_claim_in_two_variables_has_no_plot():
    assert plots.plot(stabproof.prove("x*y <= x^2 + y^2")) is None


def test_a_papers_steps_are_listed_by_file_and_line(command, write):
    write(
        "paper/main.tex", "\\begin{document}\nLet $x > 0$.\n\\input{parts/one}\n\\[ x \\le x + 1 \\]\n\\end{document}\n"
    )
    write("paper/parts/one.tex", "Then\n\\begin{align}\n(x+1)^2 &= x^2 + 2x + 1 \\\\\n &\\le x^2 + 1\n\\end{align}\n")
    assert command("report", "paper/main.tex").status == 1
    appendix = Path("reports/appendix.tex").read_text("utf-8")
    assert re.findall(r"section{\\stabprooftitle{(\S+?\.tex)", appendix) == ["parts/one.tex", "main.tex"]
    assert re.findall(r"line (\d+): (?:\\stabproofalert{)?(\w+)", appendix) == [
        *(("3", "proved"), ("4", "FALSE"), ("4", "proved"))
    ]


def test_an_integral_is_plotted_with_its_witness():
    found = plots.plot(stabproof.prove("integral(exp(-t^2), t, 0, x) <= x/2", given=["0 <= x <= 2"]))
    assert found.sides.curves[0].count("L") >= 12
    assert found.sides.dots[0] < found.sides.dots[1]  # the left side is the higher


def test_a_papers_summary_leads_to_its_false_step_and_a_condition_is_said_once(command, write):
    sums = r"Let $n$ be an integer. \[ \sum_{i=1}^n \frac{i}{c} = \frac{1}{c} \sum_{i=1}^n i \]"
    assert command("report", write("a.tex", sums + "\n\nHence \\[ 2 \\le 1 \\]\n")).status == 1
    appendix = Path("reports/appendix.tex").read_text()
    assert r"\stabproofalert{NOT ALL IS PROVED} See the warnings at Finding" in appendix
    assert r"It is checked where \(c \ne 0\)." in appendix
