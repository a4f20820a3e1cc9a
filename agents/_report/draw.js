// Draws one frame of a replay, in units of one cell.
const WAYS = [[0, -1], [1, 0], [0, 1], [-1, 0]];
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
function badge(pen, [x, y], best) {
  disc(pen, [x, y], 0.3, INK);
  disc(pen, [x, y], 0.26, best ? BEST : PLAYED);
  const strokes = best ? [[[-1.2, 0], [-0.3, 1], [1.2, -1]]] : [[[-1, -1], [1, 1]], [[-1, 1], [1, -1]]];
  strokes.forEach((points) => line(pen, points.map(([a, b]) => [x + a * 0.11, y + b * 0.11]), 0.07, INK));
}

function drawSnake(pen, game, move, blunder) {
  const at = (cell) => [(cell % game.width) + 0.5, Math.floor(cell / game.width) + 0.5];
  for (let cell = 0; cell < game.width * game.height; cell++) {
    const [x, y] = at(cell);
    pen.fillStyle = (x + y) % 2 ? "#1c293f" : "#213048";
    pen.fillRect(x - 0.5, y - 0.5, 1, 1);
  }
  pen.setLineDash(game.wrap ? [0.1, 0.15] : []);
  Object.assign(pen, { lineWidth: 0.08, strokeStyle: "#687a96", lineCap: "butt" });
  pen.strokeRect(-0.04, -0.04, game.width + 0.08, game.height + 0.08);
  pen.setLineDash([]);

  const now = game.died ? Math.min(move, game.frames.length - 2) : move; // A fatal move moves nothing.
  const [head, length, food, heading] = game.frames[now];
  for (let age = length - 1; age > 0; age--) {
    const [from, to] = [at(game.frames[now - age][0]), at(game.frames[now - age + 1][0])];
    const way = WAYS[game.frames[now - age + 1][3]], share = age / length;
    const colour = `rgb(${110 - 80 * share}, ${196 - 92 * share}, ${240 - 44 * share})`;
    const reach = String(moved(from, way, 1)) === String(to) ? 1 : 0.4;
    line(pen, [from, moved(from, way, reach)], 0.66, colour);
    line(pen, [moved(to, way, -reach), to], 0.66, colour);
  }
  disc(pen, at(head), 0.43, "#a1d9f5");
  for (const side of [-0.19, 0.19]) {
    disc(pen, moved(at(head), WAYS[heading], 0.12, side), 0.145, "#fff");
    disc(pen, moved(at(head), WAYS[heading], 0.16, side), 0.085, INK);
  }
  if (food >= 0) disc(pen, at(food), 0.32, "#eba01e");
  if (blunder) {
    badge(pen, moved(at(head), WAYS[blunder.played], 0.7), false);
    badge(pen, moved(at(head), WAYS[blunder.best], 0.7), true);
  }
  return `length ${length}`;
}

function drawLadders(pen, game, move, blunder) {
  const at = (square) => [game.places[square][1] + 0.5, game.places[square][0] + 0.5];
  for (let square = 1; square < game.places.length; square++) {
    pen.fillStyle = square % 2 ? "#faf7f0" : "#eee5d0";
    pen.fillRect(...moved(at(square), [1, 1], -0.5), 1, 1);
  }
  for (const [from, to] of game.jumps) {
    const [a, b] = [at(from), at(to)], length = Math.hypot(b[0] - a[0], b[1] - a[1]);
    const way = [(b[0] - a[0]) / length, (b[1] - a[1]) / length];
    if (to > from) {
      for (let k = 0.12; k < length; k += 0.27) line(pen, [moved(a, way, k, -0.13), moved(a, way, k, 0.13)], 0.045, "#eba01e");
      for (const side of [-0.14, 0.14]) line(pen, [moved(a, way, 0, side), moved(b, way, 0, side)], 0.06, "#b0741c");
    } else {
      const sway = (k) => 0.16 * Math.sin((k / 60) * Math.PI * (Math.round(length) + 1));
      line(pen, Array.from({ length: 61 }, (_, k) => moved(a, way, (k * length) / 60, sway(k))), 0.11, "#0062a8");
      disc(pen, a, 0.16, "#0062a8");
      for (const side of [-0.07, 0.07]) disc(pen, moved(a, way, -0.03, side), 0.045, "#fff");
    }
  }
  pen.save();
  pen.scale(0.02, 0.02); // Browsers will not draw fonts below a few pixels.
  Object.assign(pen, { font: "13px sans-serif", fillStyle: INK, strokeStyle: "#faf7f0", lineWidth: 3 });
  for (let square = 1; square < game.places.length; square++) {
    const [x, y] = at(square);
    pen.strokeText(square, 50 * x - 22, 50 * y - 11);
    pen.fillText(square, 50 * x - 22, 50 * y - 11);
  }
  pen.restore();
  const [square, roll] = game.frames[move];
  [[0.27, INK], [0.235, "#fff"], [0.18, "#d55400"]].forEach(([radius, colour]) => disc(pen, at(square), radius, colour));
  if (blunder) {
    blunder.played.forEach((each) => badge(pen, moved(at(each), [0, 1], 0.18, 0.15), false));
    blunder.best.forEach((each) => badge(pen, moved(at(each), [0, 1], 0.18, -0.15), true));
  }
  return roll < 0 ? `square ${square}` : `rolled ${roll}, square ${square}`;
}

function draw(canvas, game, move, blunder) {
  const margin = game.kind === "snake" ? 0.5 : 0.15, unit = 1000 / (Math.max(game.width, game.height) + 2 * margin);
  [canvas.width, canvas.height] = [unit * (game.width + 2 * margin), unit * (game.height + 2 * margin)];
  const pen = canvas.getContext("2d");
  pen.fillStyle = INK;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.setTransform(unit, 0, 0, unit, unit * margin, unit * margin);
  return (game.kind === "snake" ? drawSnake : drawLadders)(pen, game, move, blunder);
}
