// Draws one frame of a replay, in units of one cell. The game supplies drawGame, MARGIN and MILLISECONDS_A_MOVE.
const INK = "#162134", PLAYED = "#ff6a2b", BEST = "#ffffff";

function line(pen, points, width, colour) {
  Object.assign(pen, { lineWidth: width, strokeStyle: colour, lineCap: "round", lineJoin: "round" });
  pen.beginPath();
  points.forEach(([x, y]) => pen.lineTo(x, y));
  pen.stroke();
}

function disc(pen, [x, y], radius, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function moved([x, y], [dx, dy], ahead, aside = 0) {
  return [x + dx * ahead - dy * aside, y + dy * ahead + dx * aside];
}

// A tick for the best move and a cross for the one played, so that colour is not needed.
function badge(pen, [x, y], best, size = 1) {
  disc(pen, [x, y], 0.3 * size, INK);
  disc(pen, [x, y], 0.26 * size, best ? BEST : PLAYED);
  const strokes = best ? [[[-1.2, 0], [-0.3, 1], [1.2, -1]]] : [[[-1, -1], [1, 1]], [[-1, 1], [1, -1]]];
  const place = ([a, b]) => [x + a * 0.11 * size, y + b * 0.11 * size];
  strokes.forEach((points) => line(pen, points.map(place), 0.07 * size, INK));
}

function draw(canvas, game, move, blunder) {
  const unit = 1000 / (Math.max(game.width, game.height) + 2 * MARGIN);
  [canvas.width, canvas.height] = [unit * (game.width + 2 * MARGIN), unit * (game.height + 2 * MARGIN)];
  const pen = canvas.getContext("2d");
  pen.fillStyle = INK;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.setTransform(unit, 0, 0, unit, unit * MARGIN, unit * MARGIN);
  return drawGame(pen, game, move, blunder);
}
