"""Reads the records of Oscar in a process or a core. It never runs code in the inferior."""
