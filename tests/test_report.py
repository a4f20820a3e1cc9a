import dataclasses

import gymnasium as gym
import naive
import pytest
from playwright.sync_api import sync_playwright

from snake_agents import evaluate
from snake_env import Board

NAME = "[bold]</script><img src=x onerror=alert(1)>$\\frac$ 蛇\x1b[2J"
CURVE = [{"steps": steps, "win_rate": 0.5, "mean_moves": 50.0, "score": 0.4, "mean_food": 9.0} for steps in (10, 20)]


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium", "google-chrome"))


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a card's report on a phone, and fails on any error, dialog or request."""
    page, problems, path = browser.new_page(viewport={"width": 360, "height": 700}), [], tmp_path / "report.html"
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append(dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith(("data:", path.as_uri())) or problems.append(request.url))

    def open_report(card, beside=()):
        card.write_html(path, beside)
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
        return page

    yield open_report
    page.close()
    assert problems == []


@pytest.mark.parametrize(
    ("agent", "env"),
    [
        ("bfs", lambda: naive.snake(4, 4)),
        ("bfs", lambda: naive.snake(9, 4, wrap=True)),
        ("random", lambda: gym.make(naive.RANDOM)),
        ("random", lambda: gym.make(naive.DICE)),
    ],
)
def test_the_replays_controls(agent, env, opened):
    card = evaluate(agent, env(), 10)
    page = opened(card)
    page.click("text='worst'")

    def shown():
        return int(page.input_value("#slider")), page.evaluate("document.querySelector('canvas').toDataURL()")

    page.fill("#slider", "0")
    start = shown()
    page.click("#forward")
    assert shown()[0] == 1
    assert shown()[1] != start[1]
    page.click("#back")
    assert shown() == start
    page.click("#play")
    page.wait_for_function("document.getElementById('slider').value >= 2")
    page.fill("#slider", page.get_attribute("#slider", "max"))
    for blunder in card.replays[1]["blunders"]:
        page.click("#blunder")
        assert shown()[0] == blunder["move"] - 1
        assert blunder["played"] in page.inner_text("#verdict")
        assert blunder["best"] in page.inner_text("#verdict")
    assert card.replays[1]["blunders"]


def test_names_stay_text_in_the_page_and_the_terminal(opened):
    card = dataclasses.replace(evaluate("bfs", naive.snake(4, 4), 10), agent=NAME, learning_curve=CURVE)
    page = opened(card, [card])
    assert page.text_content("h1") == NAME
    assert page.locator("img").count() == 3
    assert "[bold]</script>" in str(card)
    assert "\x1b" not in str(card)
    assert "<img" not in card._repr_html_()


def test_an_exact_card_has_a_report_too(opened):
    assert "scored exactly" in opened(evaluate([3] * 101, gym.make(naive.DICE))).inner_text("header")


@pytest.mark.parametrize("size", [1, 2, 23, 400])
def test_a_board_of_any_size_displays_in_a_notebook(size):
    assert (Board.random(0, size) if size > 3 else Board(size))._repr_png_().startswith(b"\x89PNG")
