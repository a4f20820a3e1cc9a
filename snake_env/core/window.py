"""A window that shows pictures and hears keys."""

import os

import numpy as np

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
import pygame

NO_SCREEN = "there is no screen to open a window on; snake-env watch AGENT --out game.gif writes a GIF"


class Window:
    def __init__(self, title: str, needs_screen: bool = False) -> None:
        try:
            pygame.display.init()
        except pygame.error:
            raise RuntimeError(NO_SCREEN) from None
        if needs_screen and pygame.display.get_driver() in ("offscreen", "dummy"):
            pygame.display.quit()
            raise RuntimeError(NO_SCREEN)
        self._title, self._clock = title, pygame.time.Clock()

    def show(self, picture: np.ndarray) -> None:
        pygame.display.init()  # Another environment's close() may have shut the display.
        image = pygame.surfarray.make_surface(picture.swapaxes(0, 1))
        fit = min(
            0.9 * room / side
            for room, side in zip(pygame.display.get_desktop_sizes()[0], image.get_size(), strict=True)
        )
        if fit < 1:
            image = pygame.transform.smoothscale_by(image, fit)
        screen = pygame.display.get_surface()
        if screen is None or screen.get_size() != image.get_size():
            pygame.display.set_caption(self._title)
            screen = pygame.display.set_mode(image.get_size())
        screen.blit(image, (0, 0))
        pygame.event.pump()
        pygame.display.flip()

    def wait(self, fps: float) -> None:
        self._clock.tick(fps)

    def keys(self) -> list[str]:
        """The names of the keys pressed since the last call. Closing the window counts as "escape"."""
        events = pygame.event.get((pygame.KEYDOWN, pygame.QUIT))
        pygame.event.clear(pump=False)
        return ["escape" if event.type == pygame.QUIT else pygame.key.name(event.key).strip("[]") for event in events]

    def close(self) -> None:
        pygame.display.quit()
