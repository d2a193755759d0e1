"""The web page and the JSON API. Only `answers`, which the commands share, works without the `web` extra."""
