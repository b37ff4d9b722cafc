# Connects the search to your game. It keeps copies of the state in numbered slots, and its own random numbers.
# Your game needs copy(state), sense(state, player, senses) and act(state, actions, rewards, dice).
# It also needs whichever of these it had in training: acting(state, player), legal(state, player, allowed),
# winner(state) and redeal(state, player, dice).
# Only the self-test needs reset(dice), which returns a new state.
# dice.uniform() returns a random number from 0 up to 1.
class Rules:
	var _game
	var _actions = []
	var _slots = {}
	var _start = 0
	var _dice = Dice.new()

	func _init(game, players):
		_game = game
		for _seat in range(players):
			_actions.append([0])

	func set_dice(start):
		_dice.skip_to(start)
		_start = _dice.state

	func has_drawn():
		return _dice.state != _start

	func take(state):
		_slots[0] = _game.copy(state)

	func reset(slot):
		_slots[slot] = _game.reset(_dice)

	func copy(source, target):
		_slots[target] = _game.copy(_slots[source])

	func acts(slot, seat):
		return not _game.has_method("acting") or _game.acting(_slots[slot], seat)

	func legal(slot, seat, allowed):
		if _game.has_method("legal"):
			_game.legal(_slots[slot], seat, allowed)

	func sense(slot, seat, senses):
		_game.sense(_slots[slot], seat, senses)

	func act(slot, seat, option, rewards):
		for other in range(len(_actions)):
			_actions[other][0] = option if other == seat else 0
		return _game.act(_slots[slot], _actions, rewards, _dice)

	func winner(slot):
		return _game.winner(_slots[slot])

	func redeal(slot, seat):
		_game.redeal(_slots[slot], seat, _dice)

	func describe(episode, step, what, found, expected):
		return "episode %d, step %d: %s is %s, and in evoarena %s" % [episode, step, what, found, expected]
