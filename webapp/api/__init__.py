"""The REST API. A token has the same permissions as its owner has on the pages."""
