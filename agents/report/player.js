// The replay's controls. Frame k is the position after k moves, so it is shown as "before move k + 1".
const element = (id) => document.getElementById(id);
const tabs = [...element("games").children];
const SHORTEST_TICK = 30; // In milliseconds. Faster play takes several moves a tick.
let game, frame, timer;

const lastFrame = () => game.frames.length - 1;
const blunderBefore = () => game.blunders.findLast((each) => each.move - 1 < frame);
const blunderAfter = () => game.blunders.find((each) => each.move - 1 > frame);

function show(wanted) {
  frame = Math.max(0, Math.min(wanted, lastFrame()));
  const index = game.blunders.findIndex((each) => each.move - 1 === frame);
  const blunder = game.blunders[index], isOver = frame === lastFrame();
  const about = draw(element("board"), game, frame, blunder);
  const when = isOver ? `after ${MOVE} ${frame}` : `before ${MOVE} ${frame + 1}`;
  Object.assign(element("slider"), { max: lastFrame(), value: frame });
  element("status").textContent = `Episode ${game.game}, ${when} of ${lastFrame()}: ${about}.`;
  element("verdict").textContent = blunder ? `At ${MOVE} ${blunder.move}: ${blunder.text}.` : "";
  element("count").textContent = blunder ? `${index + 1} of ${game.blunders.length}` : `${game.blunders.length} marked`;
  // Not `disabled`, which would take the keyboard's focus away.
  element("previous").setAttribute("aria-disabled", !blunderBefore());
  element("blunder").setAttribute("aria-disabled", !blunderAfter());
  if (isOver) {
    element("verdict").textContent = `The end: ${game.ending}.`;
    pause();
  }
}

function play() {
  const wait = MILLISECONDS_A_MOVE / element("speed").value;
  const moves = Math.ceil(SHORTEST_TICK / wait);
  clearInterval(timer);
  timer = setInterval(() => show(frame + moves), wait * moves);
  element("play").textContent = "Pause";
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

function jumpTo(blunder) {
  if (!blunder) return;
  jump(blunder.move - 1);
  // The keyboard's focus scrolls to the button alone. The board matters most, so it is brought into view last.
  for (const id of ["verdict", "board"]) element(id).scrollIntoView({ block: "nearest" });
}

function choose(index) {
  game = REPLAYS[index];
  tabs.forEach((tab, k) => tab.setAttribute("aria-pressed", k === index));
  element("blunders").hidden = element("key").hidden = !game.blunders.length;
  element("note").textContent = game.note;
  jump(0);
}

element("play").onclick = () => {
  if (timer) return pause();
  if (frame === lastFrame()) show(0);
  play();
};
element("speed").onchange = () => timer && play();
element("start").onclick = () => jump(0);
element("end").onclick = () => jump(lastFrame());
element("back").onclick = () => jump(frame - 1);
element("forward").onclick = () => jump(frame + 1);
element("slider").oninput = (event) => jump(Number(event.target.value));
element("previous").onclick = () => jumpTo(blunderBefore());
element("blunder").onclick = () => jumpTo(blunderAfter());
tabs.forEach((tab, k) => (tab.onclick = () => choose(k)));
choose(0);
