// Draws a listed blunder's position when it is opened. It is the last frame of its data.
for (const details of document.querySelectorAll("details[data-position]")) {
  const position = POSITIONS[details.dataset.position];
  details.ontoggle = () => draw(details.querySelector("canvas"), position, position.frames.length - 1, position.marks[0]);
}
