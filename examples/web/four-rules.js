// The rules of ../connect_four.py, in the form that an exported search calls. Row 0 is at the top.
export const [ROWS, COLUMNS] = [6, 7];

const SEEN = Int8Array.of(0, 1, 2, 0, 2, 1); // by player and disc: 0 for empty, 1 for mine and 2 for theirs

export const emptyBoard = () => ({ board: new Int8Array(ROWS * COLUMNS), moves: 0 });

/** How many of a player's discs lie in a row beyond a cell, in one direction. */
function run(board, disc, row, column, down, right) {
  let count = 0;
  for (let r = row + down, c = column + right; r >= 0 && r < ROWS && c >= 0 && c < COLUMNS; r += down, c += right) {
    if (board[r * COLUMNS + c] !== disc) break;
    count++;
  }
  return count;
}

/** Drops a disc, and returns whether it makes four in a row. */
export function drop(state, column) {
  const { board } = state;
  const disc = 1 + (state.moves++ % 2);
  let row = ROWS - 1;
  while (board[row * COLUMNS + column]) row--;
  board[row * COLUMNS + column] = disc;
  const hasFour = (down, right) =>
    run(board, disc, row, column, down, right) + run(board, disc, row, column, -down, -right) >= 3;
  return hasFour(0, 1) || hasFour(1, 0) || hasFour(1, 1) || hasFour(1, -1);
}

export const game = {
  // As in training, each player begins with one random move. Only the search's self-test calls this.
  reset(random) {
    const state = emptyBoard();
    while (state.moves < 2) drop(state, Math.floor(random() * COLUMNS));
    return state;
  },
  copy(state, spare = emptyBoard()) {
    spare.board.set(state.board);
    spare.moves = state.moves;
    return spare;
  },
  acting: (state, player) => player === state.moves % 2,
  legal({ board }, _player, allowed) {
    for (let column = 0; column < COLUMNS; column++) allowed[column] = board[column] === 0;
  },
  sense({ board }, player, senses) {
    for (let cell = 0; cell < board.length; cell++) senses[cell] = SEEN[3 * player + board[cell]];
  },
  act(state, actions, rewards) {
    const player = state.moves % 2;
    if (!drop(state, actions[player][0])) return state.moves === ROWS * COLUMNS;
    rewards[player] = 1;
    rewards[1 - player] = -1;
    return true;
  },
};
