// Draws a game of Snake for the report, with the pens of draw.js.
const MARGIN = 0.5, MILLISECONDS_A_MOVE = 70, WALL = "#687a96";
const LARGEST_WITHOUT_CLOSE_UP = 16, CLOSE_UP_SHARE = 0.4, CLOSE_UP_CELLS = 5;
const WAYS = [[0, -1], [1, 0], [0, 1], [-1, 0]];

// The step between two cells that are neighbours, perhaps across an edge that wraps.
function wayBetween(from, to) {
  return [to[0] - from[0], to[1] - from[1]].map((gap) => (Math.abs(gap) > 1 ? -Math.sign(gap) : gap));
}

function crash(pen, centre) {
  for (const [size, colour] of [[0.5, "#e0281e"], [0.27, "#ffd84d"]]) {
    pen.beginPath();
    for (let corner = 0; corner < 16; corner++) {
      const angle = (corner * Math.PI) / 8;
      pen.lineTo(...moved(centre, [Math.cos(angle), Math.sin(angle)], corner % 2 ? size / 2 : size));
    }
    pen.fillStyle = colour;
    pen.fill();
  }
}

// On a large board the marks are too small to read, so the cells round the head are drawn again, far from it.
function drawGame(pen, game, move, blunder) {
  const about = drawBoard(pen, game, move, blunder), longer = Math.max(game.width, game.height);
  if (!blunder || longer <= LARGEST_WITHOUT_CLOSE_UP) return about;
  const [head] = game.frames[move], [x, y] = [(head % game.width) + 0.5, Math.floor(head / game.width) + 0.5];
  const side = Math.min(CLOSE_UP_SHARE * longer, game.width, game.height), zoom = side / CLOSE_UP_CELLS;
  const [left, top] = [x < game.width / 2 ? game.width - side : 0, y < game.height / 2 ? game.height - side : 0];
  pen.save();
  pen.beginPath();
  pen.rect(left, top, side, side);
  pen.fillStyle = INK;
  pen.fill();
  pen.clip();
  pen.transform(zoom, 0, 0, zoom, left + side / 2 - zoom * x, top + side / 2 - zoom * y);
  drawBoard(pen, game, move, blunder);
  pen.restore();
  Object.assign(pen, { lineWidth: longer / 200, strokeStyle: BEST }).strokeRect(left, top, side, side);
  pen.strokeRect(x - CLOSE_UP_CELLS / 2, y - CLOSE_UP_CELLS / 2, CLOSE_UP_CELLS, CLOSE_UP_CELLS);
  return `${about}, with a close-up of the head`;
}

function drawBoard(pen, game, move, blunder) {
  const at = (cell) => [(cell % game.width) + 0.5, Math.floor(cell / game.width) + 0.5];
  for (let cell = 0; cell < game.width * game.height; cell++) {
    const [x, y] = at(cell);
    pen.fillStyle = (x + y) % 2 ? "#1c293f" : "#213048";
    pen.fillRect(x - 0.5, y - 0.5, 1, 1);
  }
  pen.fillStyle = WALL;
  pen.beginPath(); // One path, so that no seam shows between two cells.
  for (const [x, y] of game.walls.map(at)) pen.rect(x - 0.5, y - 0.5, 1, 1);
  pen.fill();
  pen.setLineDash(game.wrap ? [0.1, 0.15] : []);
  Object.assign(pen, { lineWidth: 0.08, strokeStyle: WALL, lineCap: "butt" });
  pen.strokeRect(-0.04, -0.04, game.width + 0.08, game.height + 0.08);
  pen.setLineDash([]);

  const crashed = game.crash !== null && move === game.frames.length - 1;
  const now = crashed ? move - 1 : move; // A fatal move moves nothing.
  const [head, length, food, heading] = game.frames[now];
  const headAt = (frame) => at(frame < 0 ? game.behind[-frame - 1] : game.frames[frame][0]);
  for (let age = length - 1; age > 0; age--) {
    const [from, to] = [headAt(now - age), headAt(now - age + 1)];
    const way = wayBetween(from, to), share = age / length;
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
  if (crashed) crash(pen, moved(at(head), WAYS[game.crash], game.hidesLastMove ? 0 : 0.6));
  if (blunder) {
    if (blunder.played !== null) badge(pen, moved(at(head), WAYS[blunder.played], 0.7), false);
    for (const way of blunder.best) badge(pen, moved(at(head), WAYS[way], 0.7), true);
  }
  return `length ${length}`;
}
