"""A command's run over a speech corpus."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from warraq_cli.failures import Refusal
from warraq_cli.outputs import check_apart_from_corpus
from warraq_cli.terminal import emit

Row = dict[str, Any]


def json_lines(results: Iterable[Row]) -> Iterator[str]:
    return (json.dumps(result, ensure_ascii=False) + "\n" for result in results)


def run_corpus(
    rows: Any,
    work: Callable[[list[Row]], list[Row]],
    output: Path | None,
    settings: Callable[[], object],
    write: Callable[[Iterable[Row]], Iterable[str]] = json_lines,
) -> None:
    """With `output`, the run resumes, unless `settings` have changed, and is shared among the processes."""
    from warraq.transcription.corpus_run import CorpusRun, processes, run_rows

    check_apart_from_corpus(output, rows)
    failures = []

    def counted(results: Iterable[Row]) -> Iterator[Row]:
        for result in results:
            if "error" in result:
                failures.append(result["file_name"])
            yield result

    if output is None:
        if processes().num_processes > 1:
            raise Refusal("several processes need --output")
        emit(write(counted(result for _, result in run_rows(rows, list(range(len(rows))), work))))
    else:
        run = CorpusRun(rows, output, repr(settings()))
        if (results := run.run(work)) is not None:
            emit(write(counted(results)), output)
            run.clean_up()
    if failures:
        raise Refusal(f"{len(failures)} of {len(rows)} rows failed")
