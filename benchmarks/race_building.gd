# How long a racer's Race keeps Godot busy on a circuit of 7 km, in a folder that also holds the export:
# evoarena export racer --to gdscript --out racer.gd
# godot --headless -s race_building.gd
extends SceneTree

const Racer = preload("racer.gd")


func _init():
	var centreline = []
	for i in range(1400):
		var angle = TAU * i / 1400.0
		var radius = 950.0 + 150.0 * sin(5.0 * angle)
		centreline.append_array([radius * cos(angle), radius * sin(angle), 6.0, 6.0])
	var began = Time.get_ticks_usec()
	var race = Racer.Race.new(centreline, 8)
	print("Race.new: %.0f ms" % ((Time.get_ticks_usec() - began) / 1000.0))
	var calls = []
	var is_ready = not race.has_method("prepare")
	while not is_ready:
		began = Time.get_ticks_usec()
		is_ready = race.prepare(5000)
		calls.append((Time.get_ticks_usec() - began) / 1000.0)
	if calls:
		var total = calls.reduce(func(a, b): return a + b)
		print("prepare(5000): %d calls, of %.0f ms in all and %.1f ms at most" % [len(calls), total, calls.max()])
	quit()
