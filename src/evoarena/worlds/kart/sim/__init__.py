"""The kart's physics, senses and teacher. The simulator steps a *wave*: eight karts, one in each SIMD lane."""
