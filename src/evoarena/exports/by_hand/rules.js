// Connects the search to your game. It keeps copies of the state in numbered slots, and its own random numbers.
// Your game needs copy(state), sense(state, player, senses) and act(state, actions, rewards, random).
// It also needs whichever of these it had in training: acting(state, player), legal(state, player, allowed),
// winner(state) and redeal(state, player, random).
// Only the self-test needs reset(random), which returns a new state.
// `copy` may get a spare state as its second argument. It can fill and return that state to avoid allocating.
class Rules {
  #game;
  #actions;
  #flags;
  #slots = [];
  #start = 0;

  constructor(game, players) {
    this.#game = game;
    this.#actions = Array.from({ length: players }, () => new Float32Array(1));
  }

  setDice(start) {
    searchDice.skipTo(start);
    this.#start = searchDice.low;
  }

  hasDrawn() {
    return searchDice.low !== this.#start;
  }

  take(state) {
    this.#slots[0] = this.#game.copy(state, this.#slots[0]);
  }

  reset(slot) {
    this.#slots[slot] = this.#game.reset(searchDice.uniform);
  }

  copy(source, target) {
    this.#slots[target] = this.#game.copy(this.#slots[source], this.#slots[target]);
  }

  acts(slot, seat) {
    return !this.#game.acting || Boolean(this.#game.acting(this.#slots[slot], seat));
  }

  legal(slot, seat, allowed) {
    if (!this.#game.legal) return;
    const flags = (this.#flags ??= new Uint8Array(allowed.length));
    for (let option = 0; option < flags.length; option++) flags[option] = 1;
    this.#game.legal(this.#slots[slot], seat, flags);
    for (let option = 0; option < flags.length; option++) allowed[option] = flags[option] !== 0;
  }

  sense(slot, seat, senses) {
    this.#game.sense(this.#slots[slot], seat, senses);
  }

  act(slot, seat, option, rewards) {
    for (let other = 0; other < this.#actions.length; other++) this.#actions[other][0] = other === seat ? option : 0;
    return Boolean(this.#game.act(this.#slots[slot], this.#actions, rewards, searchDice.uniform));
  }

  winner(slot) {
    return this.#game.winner(this.#slots[slot]);
  }

  redeal(slot, seat) {
    this.#game.redeal(this.#slots[slot], seat, searchDice.uniform);
  }

  describe(episode, step, what, found, expected) {
    return `episode ${episode}, step ${step}: ${what} is ${found}, and in evoarena ${expected}`;
  }
}

const searchDice = new Dice();

// Runs `work` with Math.random() drawing the search's random numbers, just as it drew the game's in training.
function withSearchDice(work) {
  const random = Math.random;
  Math.random = searchDice.uniform;
  try {
    return work();
  } finally {
    Math.random = random;
  }
}
