"""Asking a lake many questions in one process."""

END = {"end of answer": True}


def ask(lake, user, queries):
    """For each query, its rows."""
    script = "".join(f'{query}; SELECT true AS "end of answer";\n' for query in queries)
    answers = [[]]
    for record in lake.records(script, *(["--user", user] if user else [])):
        if record == END:
            answers.append([])
        else:
            answers[-1].append(record)
    return dict(zip(queries, answers[:-1], strict=True))
