"""Japanese puns: write them, detect them, train the models."""
