"""A notebook is a learner, without its magics and shell lines."""

import json

import pytest

import snake_agents
from snake_agents.diagnosis.inside.notebook import as_python


def write_notebook(path, *sources):
    cells = [{"cell_type": "code", "source": source.splitlines(keepends=True)} for source in sources]
    path.write_text(json.dumps({"cells": [{"cell_type": "markdown", "source": "# Prose"}, *cells]}))
    return path


@pytest.mark.parametrize(
    ("cell", "x"),
    [
        ("%matplotlib inline\n!pip install \\\n  gymnasium\nx = 1", 1),
        ("!echo it's\npip install gymnasium\nfiles = !ls\nprint?\nx = 1", 1),
        ("%%time\nif True:\n    !rm model.zip\nx = 1", 1),
        ("%%bash\nx=1", None),
        ("%time x = 2", 2),
        ("x = (7\n% 4\n!= 3)", False),
        ("x = '''\n%s\n!\n'''", "\n%s\n!\n"),
        ("ls = [3]\nfor cd in ls:\n    x = cd", 3),
    ],
)
def test_only_what_is_not_python_is_skipped(cell, x):
    names = {}
    exec(as_python(cell), names)
    assert names.get("x") == x


@pytest.mark.slow
def test_a_notebook_plays_in_its_own_folder_and_a_crash_names_its_cell(tmp_path):
    (tmp_path / "settings.py").write_text("GAME = 'CartPole-v1'")
    play = "import gymnasium, settings\nenv = gymnasium.make(settings.GAME)\nenv.reset()\ndisplay(env.step(0))"
    notebook = write_notebook(tmp_path / "train.ipynb", "!pip install gymnasium", play, "open('settings.py')\n1 / 0")
    (crash,) = snake_agents.diagnose(notebook, progress=False).findings
    assert 'train.ipynb, code cell 3", line 2' in crash.text and "1 / 0" in crash.text


@pytest.mark.parametrize("text", ["", "[]", '{"worksheets": []}', '{"cells": [1]}'])
def test_a_damaged_notebook_is_refused(text, cli, tmp_path):
    (tmp_path / "train.ipynb").write_text(text)
    assert "is not a Jupyter notebook" in cli("diagnose", "train.ipynb", fails=True)


@pytest.mark.parametrize("cell", ["ls = [\n 1,\n]\n", "cd.update(\n {})\n", "pip(\n 1)\n"])
def test_a_name_that_is_also_a_shell_command_is_left_alone(cell):
    assert as_python(cell) == cell
