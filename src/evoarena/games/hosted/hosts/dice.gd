# SplitMix64, the generator of evoarena's own games, in signed numbers.
var state = 0

# A number from 0 up to 1.
func uniform():
	state += -7046029254386353131
	var bits = (state ^ _shifted(state, 30)) * -4658895280553007687
	bits = (bits ^ _shifted(bits, 27)) * -7723592293110705685
	return _shifted(bits ^ _shifted(bits, 31), 11) / 9007199254740992.0

# Set the dice as if they had begun at 0 and drawn `count` numbers.
func skip_to(count):
	state = count * -7046029254386353131

func _shifted(bits, places):
	return ((bits & 0x7fffffffffffffff) >> places) | (int(bits < 0) << (63 - places))
