"""Rewards. Each is a plain function from sources and rewrites to one number a rewrite."""
