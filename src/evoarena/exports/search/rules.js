// What the search calls. It keeps copies of the game's state in numbered slots, and has dice of its own.
// The game has copy(state), sense(state, player, senses) and act(state, actions, rewards, random), and where it was
// trained with them, acting(state, player), legal(state, player, allowed), winner(state) and
// redeal(state, player, random). Only the self-test needs reset(random), which gives a new state.
// `copy` also gets a state that is no longer needed, if there is one, which it may fill and return.
class Rules {
  #game;
  #actions;
  #slots = [];
  #start = 0;
  #drawn = 0;

  constructor(game, players) {
    this.#game = game;
    this.#actions = Array.from({ length: players }, () => [0]);
  }

  // SplitMix64, as `custom.uniform` has it.
  #random = () => {
    let bits = BigInt.asUintN(64, BigInt(this.#start + ++this.#drawn) * 0x9e3779b97f4a7c15n);
    bits = BigInt.asUintN(64, (bits ^ (bits >> 30n)) * 0xbf58476d1ce4e5b9n);
    bits = BigInt.asUintN(64, (bits ^ (bits >> 27n)) * 0x94d049bb133111ebn);
    return Number((bits ^ (bits >> 31n)) >> 11n) / 2 ** 53;
  };

  setDice(start) {
    this.#start = start;
    this.#drawn = 0;
  }

  hasDrawn() {
    return this.#drawn > 0;
  }

  take(state) {
    this.#slots[0] = this.#game.copy(state, this.#slots[0]);
  }

  reset(slot) {
    this.#slots[slot] = this.#game.reset(this.#random);
  }

  copy(source, target) {
    this.#slots[target] = this.#game.copy(this.#slots[source], this.#slots[target]);
  }

  acts(slot, seat) {
    return !this.#game.acting || Boolean(this.#game.acting(this.#slots[slot], seat));
  }

  legal(slot, seat, allowed) {
    this.#game.legal?.(this.#slots[slot], seat, allowed);
  }

  sense(slot, seat, senses) {
    this.#game.sense(this.#slots[slot], seat, senses);
  }

  act(slot, seat, option, rewards) {
    for (let other = 0; other < this.#actions.length; other++) this.#actions[other][0] = other === seat ? option : 0;
    return Boolean(this.#game.act(this.#slots[slot], this.#actions, rewards, this.#random));
  }

  winner(slot) {
    return this.#game.winner(this.#slots[slot]);
  }

  redeal(slot, seat) {
    this.#game.redeal(this.#slots[slot], seat, this.#random);
  }

  describe(episode, step, what, found, expected) {
    return `episode ${episode}, step ${step}: ${what} is ${found}, and in evoarena ${expected}`;
  }
}
