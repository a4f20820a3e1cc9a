// The replay's controls. Frame k is the position after k moves, so a blunder on move m shows at frame m - 1.
const element = (id) => document.getElementById(id);
const tabs = [...element("games").children];
let game, move, timer;

function show(wanted) {
  const last = game.frames.length - 1;
  move = Math.max(0, Math.min(wanted, last));
  const blunder = game.blunders.find((each) => each.move === move + 1);
  const about = draw(element("board"), game, move, blunder);
  Object.assign(element("slider"), { max: last, value: move });
  element("status").textContent = `Game ${game.game} (${game.ending}): move ${move} of ${last}, ${about}`;
  element("verdict").textContent = blunder ? `Move ${blunder.move}: ${blunder.text}. ✗ played, ✓ best.` : "";
  if (move === last) pause();
}

function pause() {
  clearInterval(timer);
  timer = null;
  element("play").textContent = "Play";
}

function jump(wanted) {
  pause();
  show(wanted);
}

function nextBlunder() {
  jump((game.blunders.find((each) => each.move - 1 > move) ?? game.blunders[0]).move - 1);
}

function choose(index) {
  game = REPLAYS[index];
  tabs.forEach((tab, k) => tab.setAttribute("aria-pressed", k === index));
  element("blunder").disabled = !game.blunders.length;
  jump(Math.floor(game.frames.length / 2));
  if (game.blunders.length) nextBlunder();
}

element("play").onclick = () => {
  if (timer) return pause();
  if (move === game.frames.length - 1) show(0);
  timer = setInterval(() => show(move + 1), MILLISECONDS_A_MOVE);
  element("play").textContent = "Pause";
};
element("back").onclick = () => jump(move - 1);
element("forward").onclick = () => jump(move + 1);
element("slider").oninput = (event) => jump(Number(event.target.value));
element("blunder").onclick = nextBlunder;
tabs.forEach((tab, k) => (tab.onclick = () => choose(k)));
choose(0);
