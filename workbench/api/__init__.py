"""The Python API: the command line's scorer and evaluator behind one object."""
