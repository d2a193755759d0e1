"""The pun pairs, labels and edits that training reads."""
