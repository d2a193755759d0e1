"""The user's own large language model, behind an OpenAI-compatible server: a grader, a baseline, a writer of pairs."""
