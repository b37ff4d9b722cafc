# All that evoarena needs to know of table.gd. An episode lasts until a goal. Each player sees the table from the left.
extends RefCounted

const Table = preload("table.gd")

const NAME = "puck"
const PLAYERS = 2
const MAX_STEPS = 150
const DECISIONS_PER_SECOND = 15
const SENSES = [
	"x", "y", "speed_x", "speed_y", "puck_x", "puck_y", "puck_speed_x", "puck_speed_y",
	"to_puck_x", "to_puck_y", "rival_x", "rival_y",
]
const ACTIONS = ["push_x", "push_y"]


func mirror(player: int) -> Vector2:
	return Vector2(1 - 2 * player, 1)


func reset(_dice) -> Table:
	return Table.new()


func sense(table: Table, player: int, senses: Array) -> void:
	var own := table.mallets[player]
	var offset := table.puck.position - own.position
	var vectors := [
		own.position / 300, own.linear_velocity / 500, table.puck.position / 300, table.puck.linear_velocity / 500,
		2 * offset / (offset.length() + 100), table.mallets[1 - player].position / 300,
	]
	for index in vectors.size():
		senses[2 * index] = vectors[index].x * mirror(player).x
		senses[2 * index + 1] = vectors[index].y


func steer(table: Table, player: int, actions: Array) -> void:
	table.inputs[player] = 1.3 * Vector2(actions[0], actions[1]) * mirror(player)


# Before the frames of physics that make up a step.
func act(table: Table, actions: Array, _rewards: Array, _dice) -> bool:
	for player in 2:
		steer(table, player, actions[player])
	return false


# After those frames. A little is paid for keeping the puck in the other half, so that nobody sits on it.
func score(table: Table, rewards: Array) -> bool:
	var scorer := table.scorer()
	rewards[0] = 0.004 * signf(table.puck.position.x) + (0 if scorer < 0 else 1 - 2 * scorer)
	rewards[1] = -rewards[0]
	return scorer >= 0


func winner(table: Table) -> int:
	return table.scorer()


# Guards its goal, and strikes from behind when the puck is in its half.
func scripted_striker(table: Table, player: int, actions: Array, _dice) -> void:
	var own := table.mallets[player].position * mirror(player)
	var puck := table.puck.position * mirror(player)
	var target := Vector2(-310, clampf(puck.y, -70, 70))
	if puck.x < 0:
		target = puck + Vector2(-10 if own.x < puck.x - 15 else -80, 0)
	var push := ((target - own) / 40).limit_length()
	actions[0] = push.x
	actions[1] = push.y


# main.gd draws by this too.
func draw(table: Table, canvas) -> void:
	var half := Table.HALF
	canvas.view(-half.x - 40, -half.y - 40, 2 * half.x + 80, 2 * half.y + 80)
	canvas.rect(-half.x, -half.y, 2 * half.x, 2 * half.y, "#1d2b3d")
	canvas.rect(-1, -half.y, 2, 2 * half.y, "#3d4c5e")
	for player in 2:
		var color: String = ["deepskyblue", "tomato"][player]
		canvas.rect((2 * player - 1) * (half.x + 4) - 4, -Table.GOAL, 8, 2 * Table.GOAL, color)
		canvas.circle(table.mallets[player].position.x, table.mallets[player].position.y, Table.MALLET, color)
	canvas.circle(table.puck.position.x, table.puck.position.y, Table.PUCK, "white")
