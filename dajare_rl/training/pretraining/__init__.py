"""The base model's recipe: plain text in, a tokenizer and a GPT-2 that can work a keyword into a sentence out."""
