"""Many trials at once: the NumPy engine and the compiled one."""
