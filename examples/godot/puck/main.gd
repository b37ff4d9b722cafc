# Play the left mallet with the mouse. The opponent's strength follows your results. S saves your moves for --imitate.
# It needs opponent.gd, which docs/godot.md makes.
extends Node2D

const Exported = preload("opponent.gd")
const FRAMES_A_DECISION = 4
const LONGEST_RALLY = 30 * 60  # frames

var game = preload("adapter.gd").new()
var opponent = Exported.opponent(game, 0.5)
var recorder = Exported.Recorder.new(game)
var table
var frames := 0
var goals := [0, 0]


func _ready() -> void:
	position = get_viewport_rect().size / 2 + Vector2(0, 20)
	serve()


func serve() -> void:
	if table:
		table.queue_free()
	table = game.reset(null)
	add_child(table)
	opponent.reset()
	recorder.next_episode()
	frames = 0


func _physics_process(_delta: float) -> void:
	var push: Vector2 = ((get_local_mouse_position() - table.mallets[0].position) / 60).limit_length()
	game.steer(table, 0, [push.x, push.y])
	if frames % FRAMES_A_DECISION == 0:
		recorder.record(table, 0, [push.x, push.y])
		game.steer(table, 1, opponent.decide(table, 1))
	frames += 1
	var scorer: int = table.scorer()
	if scorer >= 0:
		goals[scorer] += 1
		opponent.adapt(1 - scorer)
	if scorer >= 0 or frames > LONGEST_RALLY:
		serve()
	queue_redraw()


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and event.keycode == KEY_S:
		var file := FileAccess.open("user://moves.jsonl", FileAccess.WRITE)
		file.store_string(recorder.text())
		print("Saved ", file.get_path_absolute())


func _draw() -> void:
	game.draw(table, self)
	var standing := "You %d : %d Opponent, at strength %.2f" % [goals[0], goals[1], opponent.strength()]
	draw_string(ThemeDB.fallback_font, Vector2(-380, -245), standing, HORIZONTAL_ALIGNMENT_CENTER, 760, 26)


func view(_x, _y, _width, _height) -> void:
	pass


func rect(x, y, width, height, color) -> void:
	draw_rect(Rect2(x, y, width, height), Color(color))


func circle(x, y, radius, color) -> void:
	draw_circle(Vector2(x, y), radius, Color(color))
