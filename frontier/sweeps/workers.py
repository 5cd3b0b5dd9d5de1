"""Shares a sweep's questions among joblib's workers, whichever back end is in force."""

from collections.abc import Generator, Iterator

from frontier.sweeps.questions import Answer, Question


def answers_to(
    left: dict[int, Question], jobs: int | None
) -> Generator[tuple[int, Answer], None, None]:
    """Each answer as it comes.

    A worker that dies, as for want of memory, ends the whole batch and names no culprit. So the
    first question left is then asked alone, and has failed only if that goes wrong too.
    """
    if jobs == 1:
        yield from (_numbered_answer(*item) for item in left.items())
        return
    is_alone = False
    while left:
        batch = dict(list(left.items())[: 1 if is_alone else None])
        try:
            for at, answer in _from_workers(batch, jobs):
                del left[at]
                yield at, answer
            is_alone = False
        except Exception as error:
            if is_alone:
                (at,) = batch
                yield at, left.pop(at).failure(error)
            is_alone = not is_alone


def _from_workers(batch: dict[int, Question], jobs: int | None) -> Iterator[tuple[int, Answer]]:
    from joblib import Parallel, delayed, effective_n_jobs
    from joblib.parallel import get_active_backend

    calls = [delayed(_numbered_answer)(*item) for item in batch.items()]
    at_once = min(jobs or effective_n_jobs(-1), len(calls))
    streams = get_active_backend()[0].supports_return_generator
    with Parallel(
        max(at_once, 2),  # with one, joblib would work in this process, and die with it
        pre_dispatch=at_once,  # Dask ignores the number of jobs, but not this
        return_as="generator_unordered" if streams else "list",
        batch_size=1,
        max_nbytes=None,  # arrays are copied to workers, and not mapped as read-only
    ) as run:
        step = len(calls) if streams else at_once
        for start in range(0, len(calls), step):
            yield from run(calls[start : start + step])


def _numbered_answer(at: int, question: Question) -> tuple[int, Answer]:
    return at, question.answer()
