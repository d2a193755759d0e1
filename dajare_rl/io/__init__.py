"""Records in, tables and JSON out, and folders that are locked and replaced whole."""
