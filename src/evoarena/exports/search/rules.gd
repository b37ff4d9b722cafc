# What the search calls. It keeps copies of the game's state in numbered slots, and has dice of its own.
# The game is an object with copy(state), sense(state, player, senses) and act(state, actions, rewards, dice), and where
# it was trained with them, acting(state, player), legal(state, player, allowed), winner(state) and
# redeal(state, player, dice). Only the self-test needs reset(dice), which gives a new state.
# dice.uniform() gives a number from 0 up to 1.
class Rules:
	var _game
	var _actions = []
	var _slots = {}
	var _start = 0
	var _drawn = 0

	func _init(game, players):
		_game = game
		for _seat in range(players):
			_actions.append([0])

	# SplitMix64, as `custom.uniform` has it, in signed numbers.
	func uniform():
		_drawn += 1
		var bits = (_start + _drawn) * -7046029254386353131
		bits = (bits ^ _shifted(bits, 30)) * -4658895280553007687
		bits = (bits ^ _shifted(bits, 27)) * -7723592293110705685
		return _shifted(bits ^ _shifted(bits, 31), 11) / 9007199254740992.0

	func _shifted(bits, places):
		return ((bits & 0x7fffffffffffffff) >> places) | (int(bits < 0) << (63 - places))

	func set_dice(start):
		_start = start
		_drawn = 0

	func has_drawn():
		return _drawn > 0

	func take(state):
		_slots[0] = _game.copy(state)

	func reset(slot):
		_slots[slot] = _game.reset(self)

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
		return _game.act(_slots[slot], _actions, rewards, self)

	func winner(slot):
		return _game.winner(_slots[slot])

	func redeal(slot, seat):
		_game.redeal(_slots[slot], seat, self)

	func describe(episode, step, what, found, expected):
		return "episode %d, step %d: %s is %s, and in evoarena %s" % [episode, step, what, found, expected]
