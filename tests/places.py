"""Where the tests find the project's files."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
RELEASED = ROOT / "tests" / "released"
"""Files that released versions wrote. They never change."""
