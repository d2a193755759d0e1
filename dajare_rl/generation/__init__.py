"""Finding echoes, steering and sampling the policy, and checking what it wrote."""
