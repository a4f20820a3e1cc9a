// Draws a game of Snakes and Ladders for the report, with the pens of draw.js.
const MARGIN = 0.15, MILLISECONDS_A_MOVE = 600;

function drawGame(pen, game, move, blunder) {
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
  const [square] = game.frames[move];
  [[0.27, INK], [0.235, "#fff"], [0.18, "#009e73"]].forEach(([radius, colour]) => disc(pen, at(square), radius, colour));
  if (blunder) {
    // Side by side under the square's own number, since one square may hold both marks.
    for (const [squares, isBest] of [[blunder.played, false], [blunder.best, true]]) {
      for (const [x, y] of squares.map(at)) {
        Object.assign(pen, { lineWidth: 0.05, strokeStyle: INK }).strokeRect(x - 0.5, y - 0.5, 1, 1);
        badge(pen, [x + (isBest ? 0.23 : -0.23), y + 0.06], isBest, 0.75);
      }
    }
  }
  return `square ${square}${nextRoll(game, move)}`;
}

// The roll that is about to be made, which is the one that a verdict judges.
function nextRoll(game, move) {
  const [square, roll, landing] = game.frames[move];
  if (roll === undefined) return "";
  const [rest] = game.frames[move + 1];
  const rolls = `. It ${game.dice ? `throws ${game.dice[game.thrown[move]]} and ` : ""}rolls a ${roll}`;
  if (rest !== landing) return `${rolls}, lands on ${landing}, and takes the ${rest > landing ? "ladder up" : "snake down"} to ${rest}`;
  return rest === square ? `${rolls}, and stays there` : `${rolls}, and lands on ${rest}`;
}
