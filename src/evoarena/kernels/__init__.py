"""What compiled code is written with: the decorators, eight-wide vectors and typed records."""
