"""Karts that drive, answer algebra and play beats. The public names are in `evoarena.kart`."""
