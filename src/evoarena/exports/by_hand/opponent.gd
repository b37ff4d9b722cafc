# Plays the trained agent in your game. One Opponent serves every seat.
# `game` is the adapter that the agent was trained with, and `strength` is from 0 to 1.
# If the agent has a search, `think` is the number of positions to search for each move, and 0 turns it off.
static func opponent(game, strength = STRENGTH, think = -1):
	var agents = []
	for role in SEAT_ROLES:
		agents.append(new(ROLE) if role else null)
	return Opponent.new(game, agents, strength, think)

class Opponent:
	var _game
	var _agents
	var _players = []  # the agents, and any search
	var _search
	var _dial = Dial.new()

	func _init(game, agents, strength, think):
		var place = -1
		for sense in game.get("SENSES") if game.get("SENSES") else []:
			if typeof(sense) == TYPE_STRING:
				assert(SENSES.find(sense) > place, "the game's senses differ from the agent's")
				place = SENSES.find(sense)
		_game = game
		_agents = agents
		_search = Search.new(game, think) if think != 0 else null  # search
		for player in agents + [_search]:
			if player:
				_players.append(player)
		set_strength(strength)

	func strength():
		return _dial.strength()

	func set_strength(strength: float):
		_dial.set_strength(strength)
		for player in _players:
			player.set_strength(strength)

	func set_seed(number):
		for seat in range(len(_agents)):
			if _agents[seat]:
				_agents[seat].set_seed(number + seat)
		if _search:
			_search.set_seed(number)

	# Adapts the strength to a person. After each game, pass their points: 1 (win), 0.5 (draw) or 0 (loss).
	func adapt(points: float):
		set_strength(_dial.adapt(points))

	# Clears the agent's memory. Call this at the start of each episode.
	func reset():
		for agent in _agents:
			if agent:
				agent.reset()

	# Returns the actions for a player who acts now, in the form that `act` takes.
	# Only a search uses `steps`, which is the number of calls of `act` so far in this episode.
	func decide(state, player, steps = 0):
		assert(_agents[player] != null, "the agent has no network for that seat")
		if _search:
			return [_search.decide(state, player, steps)]
		var seen = Recorder.observed(_game, state, player)
		var actions = _agents[player].decide(seen[0], seen[1])
		return actions.duplicate() if actions else null

# Records a person's play, for `evoarena train --imitate`.
class Recorder:
	var _game
	var _text = RECORDING_HEADER[0] + "\n"
	var _episode = 0

	func _init(game):
		_game = game

	# Call this before `act`, with the actions that the player is about to take.
	func record(state, player, actions):
		var seen = observed(_game, state, player)
		var parts = [_episode, player, _numbers(seen[0]), _numbers(seen[1]), _numbers(actions)]
		_text += '{"episode": %d, "seat": %d, "senses": %s, "allowed": %s, "actions": %s}\n' % parts

	func next_episode():
		_episode += 1

	# Returns the recording so far. Save it as a .jsonl file.
	func text():
		return _text

	static func _numbers(values):
		var numbers = []
		for value in values:
			numbers.append(float(value))
		return str(numbers)

	static func observed(game, state, player):
		var senses = []
		var allowed = []
		for _sense in SENSES:
			senses.append(0.0)
		for count in OPTION_COUNTS:
			for _option in range(count):
				allowed.append(true)
		game.sense(state, player, senses)
		if game.has_method("legal"):
			game.legal(state, player, allowed)
		for index in range(len(senses)):
			senses[index] = float(senses[index])
		return [senses, allowed]
