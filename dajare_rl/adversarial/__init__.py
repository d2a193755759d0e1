"""Perturbations: of embeddings in `vat`, which needs torch, and of spelling in `noise`, which does not."""
