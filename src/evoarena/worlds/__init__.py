"""The worlds. They share the core and never import each other."""
