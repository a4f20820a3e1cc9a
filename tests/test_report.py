import dataclasses
from pathlib import Path

import gymnasium as gym
import naive
import pytest
from playwright.sync_api import sync_playwright

from snake_agents import Scorecard, evaluate, game_seeds
from snake_agents.games.parts import Words
from snake_agents.report.replays import position_data
from snake_agents.scoring.card import spec_of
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


def picture(page, canvas="#board"):
    return page.locator(canvas).evaluate("(canvas) => canvas.toDataURL()")


def open_every_position(page):
    """The picture of each listed blunder."""
    page.evaluate("document.querySelectorAll('summary').forEach((summary) => summary.click())")
    page.wait_for_function("[...document.querySelectorAll('details canvas')].every((canvas) => canvas.height != 150)")
    return page.evaluate("[...document.querySelectorAll('details canvas')].map((canvas) => canvas.toDataURL())")


@pytest.mark.parametrize(
    ("agent", "env"),
    [
        ("bfs", lambda: naive.snake(4, 4)),
        ("bfs", lambda: naive.snake(9, 4, wrap=True)),
        ("random", lambda: gym.make(naive.RANDOM)),
        ("random", lambda: gym.make(naive.DICE)),
    ],
)
@pytest.mark.slow
def test_the_replay_steps_through_its_marks_and_every_listed_blunder_opens(agent, env, opened):
    card = evaluate(agent, env(), 10)
    page, marked = opened(card), card.replays[1]["blunders"]
    page.click("text='worst'")
    assert "before move 1 of" in page.inner_text("#status")
    start = picture(page)
    page.select_option("#speed", "16")
    page.click("#play")
    page.wait_for_function("document.getElementById('slider').value >= 2")
    page.click("#end")
    assert picture(page) != start
    assert "The end" in page.inner_text("#verdict")
    for number, blunder in reversed(list(enumerate(marked, 1))):
        page.dispatch_event("#previous", "click")
        assert page.inner_text("#count") == f"{number} of {len(marked)}"
        assert f"before move {blunder['move']} of" in page.inner_text("#status")
        assert page.inner_text("#verdict") == f"Move {blunder['move']}: {Words.of(spec_of(card)).verdict(blunder)}."
    assert marked
    page.click("#start")
    assert picture(page) == start
    if card.regret is None:
        assert "not judged, because" in page.inner_text("#note")
    elif card.replays[1]["bad_moves"] > 10:
        assert f"10 worst of this game's {card.replays[1]['bad_moves']} " in page.inner_text("#note")
    assert len(open_every_position(page)) == len((card.regret or {}).get("blunders", [])) + len(card.turning_points)


@pytest.mark.slow
def test_a_listed_position_is_drawn_as_in_its_replay(opened):
    card = evaluate("bfs", naive.snake(9, 4, wrap=True), 1)
    page = opened(card)
    page.fill("#slider", str(card.turning_points[0]["move"] - 1))
    assert open_every_position(page) == [picture(page)]


def test_a_blunder_on_a_random_board_has_its_own_games_board():
    env = gym.make(naive.RANDOM)
    card = evaluate("random", env, 10)
    for blunder in card.regret["blunders"]:
        observation, _ = env.reset(seed=game_seeds(0, 10)[blunder["game"]])
        jumps = [(square, to) for square, to in enumerate(observation.tolist()) if square and square != to]
        as_released = {key: value for key, value in blunder.items() if key != "stream"}
        for each in blunder, as_released:
            assert sorted(position_data(spec_of(card), card, each)["jumps"]) == jumps
    assert position_data(spec_of(card), dataclasses.replace(card, seed=1), as_released) is None


@pytest.mark.parametrize(("finish", "square"), [("exact", 8), ("bounce", 6), ("overshoot", 10)])
def test_a_roll_past_the_end_is_marked_where_the_token_goes(finish, square):
    card = evaluate("bfs", gym.make("snake_env/SnakesAndLadders-v0", board=Board(10, finish=finish)), 1)
    blunder = {"position": {"square": 8}, "played": "roll 6", "best": "roll 2"}
    assert position_data(spec_of(card), card, blunder)["marks"] == [{"played": [square], "best": [10]}]


@pytest.mark.slow
def test_starved_games_with_a_warning(opened):
    card = evaluate(lambda observation: 2, naive.snake(4, 4, wrap=True, actions="relative", patience=20), 10)
    page = opened(dataclasses.replace(card, advice=[NAME]))
    assert page.inner_text("#summary h2") == "It never won."
    assert page.text_content("#advice li") == NAME
    assert "patience of 20" in page.inner_text(".warning")
    assert f"{card.causes['starved']} starved" in page.inner_text("#causes")
    assert "Length at which games were lost" in page.inner_text("main")
    page.click("text='worst'")
    page.click("#end")
    assert "without food" in page.inner_text("#verdict")


def test_a_released_card_renders_whole(opened):
    card = Scorecard.load(Path(__file__).parent / "released" / "scorecard-v1.json")
    page = opened(card)
    assert "It wins 60.0% of its games" in page.inner_text("#summary")
    assert page.locator(".chart h2").all_inner_texts() == [
        "Learning curve",
        "How games ended",
        "Moves lost against optimal",
    ]
    assert len(set(open_every_position(page))) == len(card.regret["blunders"])
    assert "Only the 10 worst" in page.inner_text("#note")


@pytest.mark.slow
def test_several_agents_are_ranked_alike_in_the_page_and_the_terminal(opened, cli):
    shown = cli("evaluate", "cycle", "optimal", "--size", "4x4", "--episodes", 30)
    cycle, optimal = (evaluate(name, naive.snake(4, 4), 30) for name in ("cycle", "optimal"))
    page = opened(cycle, [optimal])
    finding = page.inner_text("#comparison p")
    assert finding.startswith(f"optimal is better than cycle by {optimal.score - cycle.score:.3f} in score")
    assert finding in " ".join(shown.split())
    assert page.locator("#scorecard tbody th").all_inner_texts() == ["cycle", "optimal", "random", "bfs", "planner"]
    assert shown.count("  95% interval") == 2
    assert f"Its row has {optimal.score:.3f} because" in page.inner_text("#scorecard")
    page.emulate_media(media="print")
    assert page.locator(".chart").first.evaluate("(chart) => getComputedStyle(chart).breakInside") == "avoid"


def test_names_stay_text_in_the_page_and_the_terminal(opened):
    card = dataclasses.replace(evaluate("bfs", naive.snake(4, 4), 10), agent=NAME, learning_curve=CURVE)
    page = opened(card, [card])
    assert page.text_content("h1") == NAME
    assert page.locator("img").count() == page.locator(".chart").count()
    assert "[bold]</script>" in str(card)
    assert "\x1b" not in str(card)
    assert "<img" not in card._repr_html_()


@pytest.mark.slow
def test_a_folder_name_that_is_not_utf8_is_spelt_out_in_the_page(opened):
    card = dataclasses.replace(evaluate("bfs", naive.snake(4, 4), 10), agent="caf\udce9")
    assert opened(card).text_content("h1") == "caf\\udce9"


def test_an_exact_card_has_a_report_too(opened):
    page = opened(evaluate([3] * 101, gym.make(naive.DICE)))
    assert "scored exactly" in page.inner_text("header")
    assert len(set(open_every_position(page))) == 5


@pytest.mark.parametrize("size", [1, 2, 23, 400])
def test_a_board_of_any_size_displays_in_a_notebook(size):
    assert (Board.random(0, size) if size > 3 else Board(size))._repr_png_().startswith(b"\x89PNG")
