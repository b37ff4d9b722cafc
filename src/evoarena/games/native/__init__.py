"""Games in a shared library, by the interface of evoarena.h."""
