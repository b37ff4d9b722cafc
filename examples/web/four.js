import { Agent, Search } from "./four-agent.js";
import { COLUMNS, drop, emptyBoard, game, ROWS } from "./four-rules.js";

const [YOU, AGENT] = [0, 1];
const POSITIONS_A_FRAME = 2000;
const [level, board, status] = ["select", "#board", "#status"].map((selector) => document.querySelector(selector));

let state, search, isOver;

/** The easy level asks the network alone, without a search, so it needs no copies of the state. */
function policysMove() {
  const [senses, allowed] = [[], []];
  game.sense(state, AGENT, senses);
  game.legal(state, AGENT, allowed);
  return new Agent().decide(senses, allowed)[0];
}

/** The search thinks a little in each frame, so the page never stands still. */
async function agentsMove() {
  const [own, asked] = [search, state];
  own?.begin(state, AGENT, state.moves);
  do await new Promise(requestAnimationFrame);
  while (own && !own.advance(POSITIONS_A_FRAME));
  if (asked === state) play(own ? own.bestOption() : policysMove());
}

function play(column) {
  const isYours = game.acting(state, YOU);
  const wins = drop(state, column);
  isOver = wins || state.moves === ROWS * COLUMNS;
  if (isOver) show(wins ? (isYours ? "You win!" : "The agent wins.") : "A draw.");
  else show(isYours ? "The agent thinks…" : "Your move.");
  if (isYours && !isOver) agentsMove();
}

function show(text) {
  status.textContent = text;
  for (const [column, button] of [...board.children].entries()) {
    button.disabled = isOver || !game.acting(state, YOU) || state.board[column] !== 0;
    for (const [row, cell] of [...button.children].entries()) {
      cell.className = ["", "you", "agent"][state.board[row * COLUMNS + column]];
    }
  }
}

function newGame() {
  const think = Number(level.value);
  search = think ? new Search(game, think) : undefined;
  [state, isOver] = [emptyBoard(), false];
  show("Your move.");
}

for (let column = 0; column < COLUMNS; column++) {
  const button = board.appendChild(document.createElement("button"));
  button.ariaLabel = `Column ${column + 1}`;
  button.append(...Array.from({ length: ROWS }, () => document.createElement("i")));
  button.onclick = () => play(column);
}
level.onchange = document.querySelector("#again").onclick = newGame;
newGame();
const difference = new Search(game, 0).selfTest();
if (difference) status.textContent = `The page's rules are not those of training: ${difference}`;
