"""The process in which scenarios run, apart from refute and from the product."""
