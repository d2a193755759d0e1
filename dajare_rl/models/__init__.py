"""Loading and saving language models, and the format of their prompts."""
