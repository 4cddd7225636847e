"""A paper's page, as Chromium shows it."""

from pathlib import Path

import pytest

import stabproof

PAPER = r"""\documentclass{article}
\newtheorem{lemma}{Lemma}
\newcommand{\half}[1]{\frac{#1}{2}}
\begin{document}
\section{Cauchy--Schwarz <img src=x onerror=alert(1)>}
\begin{lemma}[</h4><script>document.title=1</script>]\label{square}
Let $a, b > 0$. Then $\half{(a + b)^2} \le a^2 + b^2$.
\end{lemma}
\begin{proof}
\begin{align}
  \half{(a + b)^2} &= \half{a^2 + 3ab + b^2} \\
                   &\le 2a^2 + 2b^2 + \mathbbm{1}_{\text{<b> & $a > b$}}^2 + \widetilde{c}^2.
\end{align}
\end{proof}
\begin{lemma}\label{user}
Let $u > 0$. Then $\half{(u + 1)^2} \le u^2 + 2$.
\end{lemma}
\begin{proof}
By Lemma~\ref{square},
\[ \half{(u + 1)^2} \le u^2 + 1 \le u^2 + 2. \]
Also \[ \sum_{i=1}^n x_j \le B_n. \]
\end{proof}
\input{missing}
\end{document}
"""
OBSERVER = """<iframe src="appendix.html" width="360" height="700" onload="
  const page = this.contentDocument, all = query => [...page.querySelectorAll(query)];
  const open = () => page.querySelector(':popover-open')?.innerText;
  const press = key => { page.body.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true})); return open(); };
  const [top, bottom] = [...page.querySelector('.display mfrac').children];
  const seen = {
    stacked: top.getBoundingClientRect().bottom <= bottom.getBoundingClientRect().top,
    dead_links: all('a').map(each => each.getAttribute('href')).filter(to => !page.getElementById(to.slice(1))),
    fetched: this.contentWindow.performance.getEntriesByType('resource').length,
    foreign: all('img, iframe, merror, .paper script, .paper code').length,
    too_wide: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    headings: all('.paper h3, .paper h4').map(each => each.textContent),
    numbers: all('.number').map(each => each.textContent).join(''),
    glyphs: all('.display button b').map(each => each.textContent),
    results: all('.results small').map(each => each.innerText),
    risky_arcs: all('.results .risk').length,
    notice: page.querySelector('.notice').innerText,
    stepped: ['n', 'n', 'n', 'p'].map(press),
  };
  all('.display button')[1].click();
  seen.clicked = open();
  document.getElementById('seen').textContent = JSON.stringify(seen);
"></iframe><pre id="seen"></pre>"""


@pytest.fixture(scope="module")
def seen(tmp_path_factory, browser):
    folder = tmp_path_factory.mktemp("page")
    (folder / "paper.tex").write_text(PAPER)
    run = stabproof.report(folder / "paper.tex", out=folder, format="html")
    assert [path.name for path in run.written] == ["appendix.html"]
    return browser(folder, OBSERVER)


def test_it_is_typeset_at_phone_width_and_fetches_nothing(seen):
    assert (seen["stacked"], seen["fetched"], seen["too_wide"], seen["dead_links"]) == (True, 0, False, [])
    assert seen["numbers"] == "(1)(2)"


def test_the_authors_text_stays_text(seen):
    assert seen["foreign"] == 0
    assert "Cauchy–Schwarz <img src=x" in seen["headings"][0] and "<script>" in seen["headings"][1]


def test_each_relation_has_a_mark_whose_shape_tells_its_verdict(seen):
    assert len(seen["glyphs"]) == 5
    assert (seen["glyphs"][0], seen["glyphs"][3], seen["glyphs"][4]) == ("✗", "✓", "!")


def test_the_keyboard_steps_through_the_findings_and_comes_round(seen):
    first, second, third, back = seen["stepped"]
    assert "equation (1)" in first and "the sum over i" in second and (third, back) == (first, second)


def test_a_click_shows_how_a_step_was_read(seen):
    assert "Read as" in seen["clicked"] and "equation (2)" in seen["clicked"]


def test_the_graph_shows_what_a_finding_reaches_and_an_unread_include_is_said(seen):
    assert seen["risky_arcs"] == 1 and all("finding" in each for each in seen["results"])
    assert seen["notice"].startswith("Not checked") and "missing" in seen["notice"]


def test_proof_files_beside_a_paper_keep_their_own_page(command, write):
    command(
        "report", write("a.tex", "\\[ x^2 \\ge 0 \\]"), write("a.proof", "lemma a\n  show 0 <= 1\n"), "--format", "html"
    )
    assert sorted(path.name for path in Path("reports").iterdir()) == ["appendix.html", "paper.html"]
