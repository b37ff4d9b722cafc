// The rules and the senses are those of ../connect_four.py, in which the agents were trained.
import { Agent as Easy } from "./level-1.js";
import { Agent as Medium } from "./level-2.js";
import { Agent as Hard } from "./level-3.js";

const [ROWS, COLUMNS] = [6, 7];
const WORTH = [0, 0, 0.25, 0.6, 1.5];
const [level, board, status] = ["select", "#board", "#status"].map((selector) => document.querySelector(selector));

let agent, columns, isOver;

/** The length of the longest line that a disc dropped into a column would be part of. */
function line(column, disc) {
  const row = columns[column].length;
  const run = (right, up, step = 1) =>
    columns[column + step * right]?.[row + step * up] === disc ? 1 + run(right, up, step + 1) : 0;
  const ways = [[1, 0], [0, 1], [1, 1], [1, -1]];
  return Math.min(Math.max(...ways.map(([right, up]) => 1 + run(right, up) + run(-right, -up))), 4);
}

function agentsMove() {
  const allowed = columns.map((discs) => discs.length < ROWS);
  const worths = (disc) => columns.map((_, column) => (allowed[column] ? WORTH[line(column, disc)] : 0));
  const senses = [...worths("agent"), ...worths("you"), ...columns.map((discs) => discs.length / ROWS)];
  return agent.decide(senses, allowed)[0];
}

function drop(column, disc) {
  const wins = line(column, disc) === 4;
  columns[column].push(disc);
  isOver = wins || columns.every((discs) => discs.length === ROWS);
  show(wins ? (disc === "you" ? "You win!" : "The agent wins.") : isOver ? "A draw." : "Your move.");
}

function show(text) {
  status.textContent = text;
  for (const [column, button] of [...board.children].entries()) {
    button.disabled = isOver || columns[column].length === ROWS;
    for (const [row, cell] of [...button.children].entries()) cell.className = columns[column][row] ?? "";
  }
}

function newGame() {
  agent = new [Easy, Medium, Hard][level.selectedIndex]();
  [columns, isOver] = [Array.from({ length: COLUMNS }, () => []), false];
  show("Your move.");
}

for (let column = 0; column < COLUMNS; column++) {
  const button = board.appendChild(document.createElement("button"));
  button.ariaLabel = `Column ${column + 1}`;
  button.append(...Array.from({ length: ROWS }, () => document.createElement("i")));
  button.onclick = () => {
    drop(column, "you");
    if (!isOver) drop(agentsMove(), "agent");
  };
}
level.onchange = document.querySelector("#again").onclick = newGame;
newGame();
