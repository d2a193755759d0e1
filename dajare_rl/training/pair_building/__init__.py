"""The PPO paper's pairs: a pun is translated out of Japanese and back, which loses the pun and keeps the meaning."""
