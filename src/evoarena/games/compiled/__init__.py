"""Games that users write as a few Python functions, which Numba compiles."""
