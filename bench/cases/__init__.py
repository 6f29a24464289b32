"""One module a case, each with `comparisons(bench: Bench) -> Iterator[Comparison]`."""
