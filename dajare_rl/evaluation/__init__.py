"""Comparing systems: their answers, the metrics, blind labels and the report."""
