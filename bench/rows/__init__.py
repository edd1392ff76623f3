"""Each module here has `tables(inputs: Inputs) -> list[Table]`, and a page ORDER."""
