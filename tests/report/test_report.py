import dataclasses

import gymnasium as gym
import naive
import pages
import pytest
from matplotlib.figure import Figure
from places import RELEASED

from snake_agents import Scorecard, evaluate, game_seeds
from snake_agents.games.words import Words
from snake_agents.report import length_charts
from snake_agents.report.replays import position_data
from snake_agents.report.text import other_blunders
from snake_agents.report.words import headline
from snake_agents.scoring.card import spec_of
from snake_env import Board

NAME = "[bold]</script><img src=x onerror=alert(1)>$\\frac$ 蛇\x1b[2J"


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a card's report, or what a function writes, on a phone. It fails on any error, dialog or request."""
    page, problems, path = browser.new_page(viewport={"width": 360, "height": 700}), [], tmp_path / "report.html"
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append(dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith(("data:", path.as_uri())) or problems.append(request.url))

    def open_report(card, beside=()):
        card(path) if callable(card) else card.write_html(path, beside)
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
    move = Words.of(spec_of(card)).move
    assert f"before {move} 1 of" in page.inner_text("#status")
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
        assert f"before {move} {blunder['move']} of" in page.inner_text("#status")
        assert (
            page.inner_text("#verdict") == f"At {move} {blunder['move']}: {Words.of(spec_of(card)).verdict(blunder)}."
        )
    assert marked
    page.click("#start")
    assert picture(page) == start
    if card.regret is None:
        assert "not judged, because" in page.inner_text("#note")
    elif card.replays[1]["bad_moves"] > 10:
        assert f"10 worst of this episode's {card.replays[1]['bad_moves']} " in page.inner_text("#note")
    assert len(open_every_position(page)) == len(other_blunders(card)) + len(card.turning_points)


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
        assert sorted(position_data(spec_of(card), blunder)["jumps"]) == jumps
    assert position_data(spec_of(card), {key: value for key, value in blunder.items() if key != "stream"}) is None


@pytest.mark.parametrize(("finish", "square"), [("exact", 8), ("bounce", 6), ("overshoot", 10)])
def test_a_roll_past_the_end_is_marked_where_the_token_goes(finish, square):
    card = evaluate("bfs", gym.make("snake_env/SnakesAndLadders-v1", board=Board(10, finish=finish)), 1)
    blunder = {"position": {"square": 8}, "played": "roll 6", "best": "roll 2", "also_best": []}
    assert position_data(spec_of(card), blunder)["marks"] == [{"played": [square], "best": [10]}]


@pytest.mark.slow
def test_starved_games_with_a_warning(opened):
    card = evaluate(lambda observation: 2, naive.snake(4, 4, wrap=True, actions="relative", patience=20), 10)
    page = opened(dataclasses.replace(card, advice=[NAME]))
    assert page.inner_text("#summary h2") == "It fills 8.1% of the board on average, and never won."
    assert page.text_content("#advice li") == NAME
    assert "patience of 20" in page.inner_text(".warning")
    assert f"{card.causes['starved']} starved" in page.inner_text("#causes")
    assert "Length at which episodes were lost" in page.inner_text("main")
    page.click("text='worst'")
    page.click("#end")
    assert "without food" in page.inner_text("#verdict")


def test_a_released_card_renders_whole(opened):
    card = Scorecard.load(RELEASED / "scorecard-v1.json")
    page = opened(card)
    assert "It wins 60.0% of its episodes" in page.inner_text("#summary")
    assert page.locator(".chart h2").all_inner_texts() == [
        "Learning curve",
        "How episodes ended",
        'Moves lost against "optimal"',
    ]
    assert len(set(open_every_position(page))) == len(card.regret["blunders"])
    assert "Only the 10 worst" in page.inner_text("#note")


@pytest.mark.slow
def test_several_agents_are_ranked_alike_in_the_page_and_the_terminal(opened, cli):
    shown = cli("evaluate", "cycle", "optimal", "--size", "4x4", "--episodes", 30)
    cycle, optimal = (evaluate(name, naive.snake(4, 4), 30) for name in ("cycle", "optimal"))
    page = opened(cycle, [optimal])
    finding = page.inner_text("#comparison p")
    assert finding.startswith(f'"optimal" is better than "cycle" by {optimal.score - cycle.score:.3f} in score')
    assert finding in " ".join(shown.split())
    rows = ["cycle", "optimal", "random (safe moves)", "bfs", "planner (1,000 episodes)"]
    assert page.locator("#scorecard tbody th").all_inner_texts() == rows
    assert shown.count("  95% interval") == 2
    assert f"Its row has {optimal.score:.3f} because" in page.inner_text("#scorecard")
    page.emulate_media(media="print")
    assert page.locator(".chart").first.evaluate("(chart) => getComputedStyle(chart).breakInside") == "avoid"


def test_names_stay_text_in_the_page_and_the_terminal(opened):
    card = dataclasses.replace(evaluate("bfs", naive.snake(4, 4), 10), agent=NAME, learning_curve=pages.CURVE)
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


@pytest.mark.slow
@pytest.mark.parametrize("write", pages.WHAT_EACH_SAYS, ids=lambda write: write.__name__)
def test_every_kind_of_page_fits_a_phone_and_explains_itself(write, opened):
    page = opened(write)
    assert pages.WHAT_EACH_SAYS[write] in page.inner_text("main")
    assert "`" not in page.inner_text("body")
    for table in page.locator("table").all():
        assert table.evaluate("(table) => table.offsetWidth <= table.parentElement.clientWidth")
        assert table.evaluate("(table) => table.getBoundingClientRect().right") <= 360
    for chart in page.locator(".chart").all():
        finding = chart.locator(".finding").inner_text()
        assert finding.endswith(".") and chart.locator("img").get_attribute("alt") == finding
    links = page.locator("a").all()
    assert links and all(page.locator(link.get_attribute("href")).count() == 1 for link in links)
    for row in page.locator("#scorecard .baseline th").all_inner_texts():
        assert page.locator(f"#term-{row.split()[0]}").count() == 1


def test_the_slider_is_as_wide_as_the_replay_and_agrees_with_the_board_after_back(opened):
    page = opened(evaluate("cycle", naive.snake(4, 4), 2))
    assert page.locator("#slider").bounding_box()["width"] >= 300
    page.fill("#slider", "20")
    page.goto("data:text/html,elsewhere")
    page.go_back()
    assert f"before move {int(page.input_value('#slider')) + 1} of" in page.inner_text("#status")


def test_a_ladders_replay_tells_the_judged_roll_with_its_jump_and_every_best_roll(opened):
    env = gym.make("snake_env/SnakesAndLadders-v1", board=Board(10, snakes={9: 2}, ladders={3: 8}))
    rolls = {1: 2, 8: 1, 2: 2, 4: 6}
    card = evaluate(lambda square: rolls[square] - 1, env, 1)
    page, told = opened(card), []
    for _ in rolls:
        told.append(page.inner_text("#status").partition(": ")[2])
        page.click("#forward")
    assert told == [
        "square 1. It rolls a 2, lands on 3, and takes the ladder up to 8.",
        "square 8. It rolls a 1, lands on 9, and takes the snake down to 2.",
        "square 2. It rolls a 2, and lands on 4.",
        "square 4. It rolls a 6, and lands on 10.",
    ]
    for agent in [0] * 11, lambda square: 0:
        first = next(each for each in evaluate(agent, env, 1).regret["blunders"] if each["position"]["square"] == 1)
        assert "best was a 2 or a 3 or a 4 or a 5 or a 6" in Words.of(spec_of(card)).verdict(first)
        assert position_data(spec_of(card), first)["marks"] == [{"played": [2], "best": [3, 4, 5, 6, 7]}]


@pytest.mark.parametrize("draw", [length_charts.survival, length_charts.moves_lost])
def test_no_agent_is_off_a_chart_of_length(draw):
    cards = {name: [evaluate(name, naive.snake(4, 4), 100)] for name in ("planner", "cycle", "bfs")}
    axes = Figure().subplots()
    draw(axes, cards)
    low, high = axes.get_ylim()
    assert all(low <= min(line.get_ydata()) and max(line.get_ydata()) <= high for line in axes.lines)


def test_the_chart_of_lost_moves_says_where_they_go_and_spares_a_rare_loser():
    card = evaluate("cycle", naive.snake(4, 4), 2)

    def finding(own, win_rate):
        changed = dataclasses.replace(card, win_rate=win_rate, moves_per_food={"agent": own, "optimal": [3.0] * 6})
        changed = dataclasses.replace(changed, pace=18 / sum(own))
        return length_charts.moves_lost(Figure().subplots(), {"mine": [changed]}).finding

    assert '"mine" takes 10.0 moves more' in finding([3, 4, 7, 7, 4, 3], 1)
    assert "lost at lengths 3 to 4." in finding([3, 4, 7, 7, 4, 3], 1)
    assert "without safety" not in finding([2.0] * 6, 0.987)


@pytest.mark.slow
def test_the_dice_replay_names_the_die_marks_a_mistake_once_and_fits_a_laptop(opened):
    card = evaluate(lambda square: 0, gym.make(naive.DICE), 20)
    for kept in card.replays:
        squares = [each["position"]["square"] for each in kept["blunders"]]
        assert len(squares) == len(set(squares)) > 0
    page = opened(card)
    page.set_viewport_size({"width": 1366, "height": 650})
    page.click("#blunder")
    assert "It throws die 1 [0, 0, 4, 4, 4, 4] and rolls" in page.inner_text("#status")
    assert "several marks" in page.inner_text("#key")
    board, verdict = (page.locator(part).bounding_box() for part in ("#board", "#verdict"))
    assert verdict["y"] + verdict["height"] - board["y"] < 650


def test_a_losers_lead_is_explained():
    card = evaluate("bfs", naive.snake(4, 4), 1000)
    axes = Figure().subplots()
    reading = length_charts.moves_lost(axes, {"bfs": [card]})
    assert "speed without safety: it won 12.9%" in reading.finding
    assert "luck can make a win sure again" in " ".join(str(card).split())


def test_a_chart_says_why_it_is_not_against_the_oracle():
    card = evaluate("cycle", naive.snake(6, 6), 5)
    assert "total of 152.3 moves" in length_charts.moves_lost(Figure().subplots(), {"cycle": [card]}).caption


def test_a_headline_claims_no_more_than_the_figures():
    env = gym.make(naive.DICE)
    policy = env.unwrapped.optimal_values()[1].argmax(axis=1)
    assert headline(evaluate(policy, env)) == "It is at least level with perfect play."
    policy[38] = 3
    assert headline(evaluate(policy, env)) == "It is close to perfect play."
    lucky = dataclasses.replace(evaluate("bfs", naive.snake(4, 4), 1), score=0.9, win_rate=0.6)
    assert headline(lucky) == "It wins most episodes."
    assert "1 episode, seed 0" in str(lucky)


@pytest.mark.slow
def test_next_blunder_by_keyboard_keeps_the_board_in_view_and_a_large_one_has_a_close_up(opened):
    page = opened(evaluate("greedy", gym.make("snake_env/SnakeTutorial-v1"), 3, baselines=[]))
    page.set_viewport_size({"width": 1366, "height": 600})
    page.evaluate("document.getElementById('blunder').scrollIntoView()")
    page.press("#blunder", "Enter")
    board, verdict = (page.locator(part).bounding_box() for part in ("#board", "#verdict"))
    assert board["y"] > -1 and verdict["y"] < 600
    assert "close-up" in page.inner_text("#status")
