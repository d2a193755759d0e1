"""The pun detector. The bundled one runs on NumPy; only the PPO paper's networks import torch."""

from dajare_rl.classifier.detector import MAX_CHARACTERS, Detection, Detector

__all__ = ["MAX_CHARACTERS", "Detection", "Detector"]
