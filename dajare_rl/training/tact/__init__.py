"""The training of the network that tells when a joke is unwelcome: a fine-tuned teacher, and its small student."""
