// Plays the trained agent in your game. One Opponent serves every seat.
// `game` is the adapter that the agent was trained with, and `strength` is from 0 to 1.
// If the agent has a search, `think` is the number of positions to search for each move, and 0 turns it off.
export class Opponent {
  #game;
  #agents;
  #search; // search
  #dial = new Dial();

  constructor(game, { strength = Agent.STRENGTH, think, seed } = {}) {
    const size = (s) => (s.grid ? s.rows * s.columns * (s.planes ?? 1) : s.entities ? s.most * (1 + s.fields.length) : 1);
    const senses = game.senses?.reduce((sum, sense) => sum + size(sense), 0) ?? Agent.SENSES.length;
    if (senses !== Agent.SENSES.length) throw new RangeError(`the game has ${senses} senses, and the agent ${Agent.SENSES.length}`);
    const names = game.senses?.filter((sense) => typeof sense === "string") ?? [];
    const known = Agent.SENSES.filter((name) => names.includes(name));
    if (`${known}` !== `${names}`) throw new RangeError(`the game's senses differ from the agent's: ${known}`);
    this.#game = game;
    this.#agents = Agent.SEAT_ROLES.map((role) => (role ? new Agent(ROLE) : null));
    this.#search = think === 0 ? null : new Search(game, think ?? 0); // search
    this.strength = strength;
    if (seed === undefined) return;
    this.#agents.forEach((agent, seat) => agent?.setSeed(seed + seat));
    this.#search?.setSeed(seed); // search
  }

  get strength() {
    return this.#dial.strength();
  }

  set strength(strength) {
    this.#dial.setStrength(strength);
    for (const agent of this.#agents) agent?.setStrength(strength);
    this.#search?.setStrength(strength); // search
  }

  // Adapts the strength to a person. After each game, pass their points: 1 (win), 0.5 (draw) or 0 (loss).
  adapt(points) {
    this.strength = this.#dial.adapt(points);
  }

  // Clears the agent's memory. Call this at the start of each episode.
  reset() {
    for (const agent of this.#agents) agent?.reset();
  }

  // Returns the actions for a player who acts now, in the form that `act` takes.
  // Only a search uses `steps`, which is the number of calls of `act` so far in this episode.
  decide(state, player = 0, steps = 0) {
    if (!this.#agents[player]) throw new RangeError(`the agent has no network for seat ${player}`);
    if (this.#search) return [withSearchDice(() => this.#search.decide(state, player, steps))]; // search
    return [...this.#agents[player].decide(...observed(this.#game, state, player))];
  }
}

// Records a person's play, for `evoarena train --imitate`.
export class Recorder {
  #game;
  #lines = [...Agent.RECORDING_HEADER];
  #episode = 0;

  constructor(game) {
    this.#game = game;
  }

  // Call this before `act`, with the actions that the player is about to take.
  record(state, player, actions) {
    const [senses, flags] = observed(this.#game, state, player);
    const allowed = [...flags];
    this.#lines.push(JSON.stringify({ episode: this.#episode, seat: player, senses: [...senses], allowed, actions: [...actions].map(Number) }));
  }

  nextEpisode() {
    this.#episode++;
  }

  // Returns the recording so far. Save it as a .jsonl file.
  text() {
    return `${this.#lines.join("\n")}\n`;
  }
}

function observed(game, state, player) {
  const senses = new Float32Array(Agent.SENSES.length);
  const allowed = new Uint8Array(Agent.OPTION_COUNTS.reduce((sum, count) => sum + count)).fill(1);
  game.sense(state, player, senses);
  game.legal?.(state, player, allowed);
  return [senses, allowed];
}
