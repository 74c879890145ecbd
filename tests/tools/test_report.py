"""`orlog report`, and its page in a real browser."""

import re
import shutil
import subprocess
import sys

import pytest

from orlog import Engine, OrlogError
from orlog.report import report_html, write_report

SPEC = """\
kind(Receipt, Kind) :- @("'Kind' is the type of 'Receipt'", [Kind : oneof([meal, travel])]).
total(Receipt, Amount) :- @("'Amount' is the cost in 'Receipt'", [Amount : number, solver(arithmetic)]).
late(Trip) :- @("'Trip' is late", [solver(emulated("a timetable checker"))]).
ok(Receipt, Amount) :- kind(Receipt, meal), total(Receipt, Amount), Amount < 50.
logged(File) :- kind(tea, _), writeln(noise), open(File, append, S), write(S, x), close(S).
"""
MARKUP = "6 at 7 </code><img src=x onerror=document.title=1><script>x</script>" + "w" * 90


def model(request):
    question = request.messages[-1]["content"]
    if "blur" in question:
        return "<b>unreadable</b>"
    if "cost" in question:
        return "6 * 7"
    if "late" in question:
        return "yes"
    return "travel" if request.index == 0 and "6 at 7" in question else "meal"


model.model_id = "scripted"


@pytest.fixture
def engine(tmp_path):
    (tmp_path / "spec.pl").write_text(SPEC)
    with Engine(tmp_path / "spec.pl", model=model) as engine:
        assert engine.query("ok(R, A)", R=MARKUP)
        assert engine.query("kind(blur, K)").status == "unknown"
        yield engine


def section(page, name):
    return re.search(rf'<section id="{name}">.*?</section>', page, re.DOTALL)[0]


def test_the_command_finds_the_ledgers_model_and_sorts_its_claims(engine, tmp_path):
    engine.query("late(t1)")
    subprocess.run([sys.executable, "-m", "orlog", "report", "spec.pl"], cwd=tmp_path, check=True)
    page = (tmp_path / "spec.pl.html").read_text()
    assert "vote meal x4, travel x1" in section(page, "queries")
    assert "total(" in section(page, "facts") and "kind(" not in section(page, "facts")
    assert "kind(" in section(page, "assumptions") and "total(" not in section(page, "assumptions")
    assert "kind(blur, Kind)" in section(page, "review")
    assert "50% split" in section(page, "disagreement")
    assert f"<b>{engine.usage.calls}</b>calls" in page
    assert re.findall(r"<li><code>(\w+)", section(page, "ranking")) == ["kind", "late"]
    assert "Write a real one: a timetable checker" in section(page, "ranking")
    assert (tmp_path / "spec.pl.html").stat().st_mode & 0o077 == 0


def test_a_report_asks_nothing_and_repeats_no_side_effect(engine, tmp_path, capsys):
    engine.query("logged(F)", F=str(tmp_path / "log"))
    engine.forget("total(_, _)")
    capsys.readouterr()
    before = engine.usage.calls, engine.ledger.queries()
    page = report_html(engine)
    assert (engine.usage.calls, engine.ledger.queries()) == before
    assert (tmp_path / "log").read_text() == "x" and not capsys.readouterr().out
    assert "side effect" in page and "It was true. Replayed now, it is unknown." in page


def test_a_ruling_leaves_the_review_queue(engine):
    engine.confirm("kind(blur, meal)", by="accounts")
    review = section(report_html(engine), "review")
    assert "Nothing is undecided" in review and "confirmed by accounts" in review


def test_a_query_that_no_longer_runs_is_reported(engine):
    engine.reload("other.")
    assert "cannot be replayed with this spec" in report_html(engine)


def test_an_empty_ledger_has_a_report(load):
    assert "No query has reached an oracle yet" in report_html(load(SPEC))


def test_the_page_stops_growing(load):
    engine, sizes = load(SPEC, model), []
    for start, end in ((1_000, 1_150), (2_000, 3_500)):
        engine.query("between(A, B, N), kind(N, _)", A=start, B=end)
        for number in range(start, start + 30):
            engine.query("kind(N, _)", N=number)
        sizes.append(len(report_html(engine)))
    assert sizes[1] < 1.05 * sizes[0]


def test_a_report_overwrites_no_input_under_any_name(tmp_path):
    files = {"spec.pl": ':- facts(p, "p.csv"). :- include(more).', "p.csv": "a\n1", "more.pl": "m."}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "link").symlink_to(tmp_path)
    with Engine(tmp_path / "spec.pl", ledger=tmp_path / "link/kept") as engine:
        for name in (*files, "kept"):
            with pytest.raises(OrlogError, match="is an input"):
                write_report(engine, tmp_path / name)


def test_answers_in_conflict_are_undecided_in_the_report_too(tmp_path):
    spec = tmp_path / "spec.pl"
    spec.write_text("""p(X) :- @("'X' is late").  false :- p(a), p(b).""")
    with Engine(spec, model=model) as engine:
        assert [engine.query(f"p({x})").status for x in "ab"] == ["true", "unknown"]
    with Engine(spec) as engine:
        assert "Replayed now, it is true" not in report_html(engine, any_model=True)


def test_a_report_never_overwrites_the_spec_or_the_ledger(engine, tmp_path):
    for name in ("spec.pl", "spec.pl.ledger", "missing/page.html"):
        with pytest.raises(OrlogError, match=name):
            write_report(engine, tmp_path / name)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_a_browser_opens_a_proof_and_shows_markup_as_text(engine, tmp_path):
    from playwright.sync_api import sync_playwright

    write_report(engine, tmp_path / "page.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "page.html").as_uri())
        answer = page.locator("#queries .answer").last
        source = answer.get_by_text("arithmetic input: 6 * 7")
        assert not source.is_visible()
        answer.locator("summary").first.click()
        assert source.is_visible()
        assert "<img src=x onerror=document.title=1>" in answer.inner_text()
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert "<b>unreadable</b>" in page.locator("#review").inner_text()
        assert page.locator("img, script, main b").count() == 0 and len(requests) == 1
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
