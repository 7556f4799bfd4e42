"""The steps from a verb's jobs to its rows: draft, judge, select."""

from collections.abc import Sequence

from stimgen.english.words import zipf
from stimgen.judge.protocol import Judge
from stimgen.judge.surprisal import surprisal
from stimgen.runner import Runner
from stimgen.stimuli.drafter import Draft, Drafter, Job, Request
from stimgen.stimuli.variety import Pick, candidates_of, choose_sets
from stimgen.tables.stimuli import Row


def judged_rows(
    jobs: Sequence[Job], request: Request, drafter: Drafter, judge: Judge, runner: Runner
) -> list[list[Row]]:
    """For each job, its sentences, best first."""
    pools = []
    for job in jobs:
        with runner.request():
            drafts = drafter.drafts(job)
            verdicts = judge.score([draft.sentence for draft in drafts])
        pools.append(candidates_of(drafts, verdicts, runner.embedder))
    sets = choose_sets(pools, request.n, request.spare)
    texts = [pick.candidate.text for picks in sets for pick in picks]
    with runner.request():
        surprisals = iter(surprisal(runner.model, texts))
    return [[_judged_row(pick, next(surprisals)) for pick in picks] for picks in sets]


def unjudged_rows(jobs: Sequence[Job], drafter: Drafter, runner: Runner) -> list[list[Row]]:
    rows = []
    for job in jobs:
        with runner.request():
            rows.append([_row(draft) for draft in drafter.drafts(job)])
    return rows


def _row(draft: Draft) -> Row:
    return {"sentence": draft.sentence.text, **draft.sentence.slots, **draft.cells}


def _judged_row(pick: Pick, bits: float) -> Row:
    draft = pick.candidate.draft
    frequencies = {
        f"{slot}_frequency": zipf(words)
        for slot, words in draft.sentence.slots.items()
        if len(words.split()) in (1, 2)  # A noun, or a compound.
    }
    return {**_row(draft), **pick.candidate.verdict.cells(bits, [*draft.flags, *pick.flags]), **frequencies}
