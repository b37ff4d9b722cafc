"""The simulator: a wave of eight karts, its physics, its senses and the teacher."""
