"""Training of a sentence encoder on entailment, behind `dajare train-encoder`."""
