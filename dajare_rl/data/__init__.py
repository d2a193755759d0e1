"""Reading files, and the pun pairs, labels and edits that they hold."""
