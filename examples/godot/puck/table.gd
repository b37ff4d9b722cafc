# Air hockey with Godot's own physics. The table's centre is at (0, 0), and player 0 defends the left goal.
extends Node2D

const HALF := Vector2(380, 220)
const GOAL := 95.0  # half of its width
const PUCK := 18.0
const MALLET := 30.0
const MALLET_SPEED := 520.0
const PUCK_SPEED := 900.0

var puck: RigidBody2D
var mallets: Array[RigidBody2D] = []
var inputs: Array[Vector2] = [Vector2.ZERO, Vector2.ZERO]  # where each player pushes, with a length of up to 1


func _init() -> void:
	for side in [-1, 1]:
		_add_wall(Vector2(0, side * (HALF.y + 50)), Vector2(2 * HALF.x + 200, 100))
		for end in [-1, 1]:
			_add_wall(Vector2(end * (HALF.x + 50), side * (GOAL + 100)), Vector2(100, 200))
		mallets.append(_add_disc(Vector2(side * 300, randf_range(-80, 80)), MALLET, 10.0))
	puck = _add_disc(Vector2(randf_range(-200, 200), randf_range(-150, 150)), PUCK, 1.0)
	puck.linear_velocity = Vector2.from_angle(randf() * TAU) * randf_range(0, 250)


func _physics_process(_delta: float) -> void:
	puck.linear_velocity = puck.linear_velocity.limit_length(PUCK_SPEED)
	for player in 2:
		var mallet := mallets[player]
		var wanted := inputs[player].limit_length() * MALLET_SPEED
		var depth := mallet.position.x * (2 * player - 1)  # into its own half
		if depth < MALLET or depth > HALF.x - MALLET:
			var back := (2 * player - 1) * (1 if depth < MALLET else -1)
			wanted.x = back * maxf(back * wanted.x, 150)
		mallet.linear_velocity = mallet.linear_velocity.lerp(wanted, 0.35)


# The player who has scored, or -1.
func scorer() -> int:
	return int(puck.position.x < 0) if absf(puck.position.x) > HALF.x + PUCK else -1


func _add_wall(centre: Vector2, size: Vector2) -> void:
	var shape := RectangleShape2D.new()
	shape.size = size
	_add_body(StaticBody2D.new(), centre, shape)


func _add_disc(centre: Vector2, radius: float, mass: float) -> RigidBody2D:
	var disc := RigidBody2D.new()
	var shape := CircleShape2D.new()
	shape.radius = radius
	disc.mass = mass
	disc.gravity_scale = 0
	disc.linear_damp = 0.2
	disc.can_sleep = false
	disc.lock_rotation = true
	_add_body(disc, centre, shape)
	return disc


func _add_body(body: PhysicsBody2D, centre: Vector2, shape: Shape2D) -> void:
	var collider := CollisionShape2D.new()
	collider.shape = shape
	body.position = centre
	body.physics_material_override = PhysicsMaterial.new()
	body.physics_material_override.bounce = 0.45
	body.physics_material_override.friction = 0
	body.add_child(collider)
	add_child(body)
