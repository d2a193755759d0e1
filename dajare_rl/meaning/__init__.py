"""What sentences mean: sentence encoders with their training, and the bundled token vectors."""
