"""Perturbations: of spelling in `noise`, which needs no torch, and of embeddings in the other modules."""
