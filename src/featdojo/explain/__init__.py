"""Why a score is what it is, and what to try next.

    report       `explain`, the way in: a summary and an HTML page
    study        gathers the numbers of one submission from the modules below
    findings     turns those numbers into advice, most useful first
    page, charts, sketches, templates       drawing only

`trees`, `impurity`, `curves`, `staircases` and `columns` know nothing of tasks. They work on any
arrays and any fitted scikit-learn tree.
"""
