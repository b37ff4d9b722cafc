# The host for Godot. docs/protocol.md has the messages. Godot can print only text, so bytes go by a socket.
# An error in a script does not reach its caller: evoarena finds it in what Godot prints.
extends SceneTree

enum { RESET, ACT, COPY, REDEAL, SCRIPT, DRAW, CLICK, FREE }
const FACTS = ["name", "players", "max_steps", "decisions_per_second", "senses", "actions", "teams", "roles", "groups", "perfect_information"]
const SOURCES = ["gd", "tscn", "tres", "scn", "res"]


# One episode's scene, in a physics world of its own. Its `randf()` follows from that episode's dice.
class Stage extends SubViewport:
	var chance := 0

	func _init() -> void:
		own_world_3d = true
		render_target_update_mode = UPDATE_DISABLED

	func _physics_process(_delta: float) -> void:
		chance += 1
		seed(chance)

	func _process(_delta: float) -> void:
		seed(~chance)


class Canvas:
	var calls := []

	func view(x, y, width, height): calls.append(["view", x, y, width, height])
	func rect(x, y, width, height, color = "white"): calls.append(["rect", x, y, width, height, _css(color)])
	func circle(x, y, radius, color = "white"): calls.append(["circle", x, y, radius, _css(color)])
	func line(x1, y1, x2, y2, color = "white", width = 0): calls.append(["line", x1, y1, x2, y2, _css(color), width])
	func text(x, y, words, color = "white", size = 0): calls.append(["text", x, y, str(words), _css(color), size])
	func _css(color): return "#" + color.to_html() if color is Color else color


var peer := StreamPeerTCP.new()
var game
var dice = load(get_script().resource_path.get_base_dir().path_join("dice.gd")).new()
var states := {}
var stages := {}
var has := {}  # the names of the game's functions
var scripts := []
var is_choice := []
var frames_a_step := 0  # physics frames; 0 for a game without physics
var players: int
var sense_count: int
var option_count: int
var request_size: int


func _initialize() -> void:
	Engine.print_to_stdout = true
	await physics_frame  # the project's autoloads are ready by then
	var script = load(OS.get_cmdline_user_args()[0])
	if not script or not script.can_instantiate():
		quit(1)
		return
	game = script.new()
	_connect()
	_describe(script)
	while true:
		var header := _read(32).to_int32_array()
		if header.size() < 8:
			break
		players = header[3]
		sense_count = header[4]
		option_count = header[6]
		request_size = _padded(24 + 4 * maxi(players * header[5], 2))
		var request := _read(header[1] * request_size)
		await _answer(header[0], header[2], request)
	quit()


func _connect() -> void:
	peer.connect_to_host("127.0.0.1", int(OS.get_environment("EVOARENA_PORT")))
	while peer.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		peer.poll()
	peer.set_no_delay(true)
	peer.put_data(OS.get_environment("EVOARENA_TOKEN").to_ascii_buffer())


# Gives an empty array once evoarena has closed the connection.
func _read(size: int) -> PackedByteArray:
	var result := peer.get_data(size)
	return result[1] if result[0] == OK else PackedByteArray()


func _describe(script: Script) -> void:
	var facts := {}
	var members := script.get_script_constant_map().keys()
	for fact in FACTS:
		facts[fact.to_camel_case()] = game.get(fact.to_upper())
	for entry in script.get_script_property_list():
		members.append(entry.name)
	for method in script.get_script_method_list():
		has[method.name] = true
	for function in has:
		if function.begins_with("scripted_"):
			scripts.append(function.trim_prefix("scripted_"))
	if facts.actions is Array:
		is_choice = facts.actions.map(func(action): return action is Dictionary and action.has("options"))
	var notices := []
	if "score" in has:
		var wanted: float = Engine.physics_ticks_per_second / maxf(facts.decisionsPerSecond if facts.decisionsPerSecond else 1, 0.001)
		frames_a_step = maxi(roundi(wanted), 1)
		if not is_equal_approx(wanted, frames_a_step):
			notices.append("A step is %d frames of physics, which is the nearest to DECISIONS_PER_SECOND." % frames_a_step)
	var description := {"protocol": 1, "facts": facts, "members": members + has.keys(), "scripted": scripts, "notices": notices}
	description.merge({"files": _loaded_files("res://"), "has_physics": frames_a_step > 0})
	_reply_json("J", description)


func _loaded_files(folder: String) -> Array:
	var files := []
	for file in DirAccess.get_files_at(folder):
		if file.get_extension() in SOURCES and ResourceLoader.has_cached(folder.path_join(file)):
			files.append(ProjectSettings.globalize_path(folder.path_join(file)))
	for inner in DirAccess.get_directories_at(folder):
		files += _loaded_files(folder.path_join(inner))
	return files


func _reply(kind: String, content: PackedByteArray) -> void:
	printraw("<evoarena:%s%08x>" % [kind, content.size()])
	peer.put_data(content)


func _reply_json(kind: String, value) -> void:
	_reply(kind, JSON.stringify(value, "", false, true).to_utf8_buffer())


func _padded(size: int) -> int:
	return (size + 7) & ~7


func _filled(size: int, value) -> Array:
	var values := []
	values.resize(size)
	values.fill(value)
	return values


func _answer(command: int, argument: int, request: PackedByteArray) -> void:
	var rows := range(0, request.size(), request_size)
	match command:
		SCRIPT:
			for at in rows:
				_run_script("scripted_" + scripts[argument], request, at)
			_reply("R", request)
		DRAW:
			var canvas := Canvas.new()
			game.draw(states[request.decode_s32(8)], canvas)
			_reply_json("J", canvas.calls)
		CLICK:
			_reply_json("J", game.click(states[request.decode_s32(8)], request.decode_float(24), request.decode_float(28)))
		FREE:
			for slot in stages.keys():
				_free_stage(slot)
			_reply_json("J", null)
		_:
			var outcomes := rows.map(func(at): return _advance(command, request, at))
			for _frame in frames_a_step if command == ACT else 0:
				await physics_frame
			var reply := PackedByteArray()
			for row in rows.size():
				_observe(command, request, rows[row], outcomes[row], reply)
			_reply("R", reply)


# Seed Godot's own generator from the dice. Gives the number that it would draw first.
func _take_dice(state: int) -> int:
	dice.state = state
	seed(state)
	var first := randi()
	seed(state)
	return first


# Gives the dice after a call. If the game has used Godot's own generator, they move on, so that its next seed differs.
func _dice_after(first: int) -> int:
	if randi() != first:
		dice.uniform()
	return dice.state


func _run_script(function: String, request: PackedByteArray, at: int) -> void:
	var first := _take_dice(request.decode_s64(at))
	var actions := _filled(is_choice.size(), -0.0)
	game.call(function, states[request.decode_s32(at + 8)], request.decode_s32(at + 16), actions, dice)
	request.encode_s64(at, _dice_after(first))
	for action in is_choice.size():
		request.encode_float(at + 24 + 4 * action, float(actions[action]))


# Carry out the command for one row. Gives the dice, whether the episode is over, and the rewards.
func _advance(command: int, request: PackedByteArray, at: int) -> Array:
	var slot := request.decode_s32(at + 8)
	var source := request.decode_s32(at + 12)
	var first := _take_dice(request.decode_s64(at))
	var rewards := _filled(players, 0.0)
	var is_over = false
	if command == RESET:
		_free_stage(slot)
		states[slot] = game.reset(dice)
		assert(states[slot] != null, "reset must return the state")
		assert(states[slot] is Node or not frames_a_step, "reset must return a scene, since the game has `score`")
		if frames_a_step:
			_add_stage(slot)
	elif source >= 0:
		states[slot] = game.copy(states[source])
	if command == ACT:
		is_over = game.act(states[slot], _actions(request, at + 24), rewards, dice)
	elif command == REDEAL:
		game.redeal(states[slot], request.decode_s32(at + 16), dice)
	return [_dice_after(first), is_over, rewards]


func _add_stage(slot: int) -> void:
	var stage := Stage.new()
	stage.chance = hash(dice.state) << 20
	stage.add_child(states[slot])
	root.add_child(stage)
	stages[slot] = stage


func _free_stage(slot: int) -> void:
	if slot in stages:
		stages[slot].free()
		stages.erase(slot)


func _actions(request: PackedByteArray, at: int) -> Array:
	var actions := []
	for _seat in players:
		var own := []
		for is_option in is_choice:
			own.append(int(request.decode_float(at)) if is_option else request.decode_float(at))
			at += 4
		actions.append(own)
	return actions


func _observe(command: int, request: PackedByteArray, at: int, outcome: Array, reply: PackedByteArray) -> void:
	var slot := request.decode_s32(at + 8)
	var state = states[slot]
	var is_over: bool = true if outcome[1] else false
	if frames_a_step and command == ACT:
		is_over = game.score(state, outcome[2]) or is_over
	var has_ended := is_over or request.decode_s32(at + 20) != 0
	var winner = game.winner(state) if has_ended and "winner" in has else -1
	if has_ended and frames_a_step:
		stages[slot].process_mode = Node.PROCESS_MODE_DISABLED
	reply.append_array(PackedInt64Array([outcome[0], int(is_over) | (int(winner) * 4294967296)]).to_byte_array())
	reply.append_array(PackedFloat64Array(outcome[2]).to_byte_array())
	var acting := PackedByteArray()
	var flags := PackedByteArray()
	for seat in players:
		var senses := _filled(sense_count, 0.0)
		var allowed := _filled(option_count, true)
		var acts: bool = not has_ended and (not "acting" in has or game.acting(state, seat))
		if acts:
			game.sense(state, seat, senses)
			assert(senses.size() == sense_count, "sense must fill the array that it gets, and keep its size")
			if "legal" in has:
				game.legal(state, seat, allowed)
		acting.append(int(acts))
		flags.append_array(PackedByteArray(allowed))
		reply.append_array(PackedFloat32Array(senses).to_byte_array())
	reply.append_array(acting + flags)
	for _byte in _padded(reply.size()) - reply.size():
		reply.append(0)
