from __future__ import annotations

import base64
import html
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._progress import is_in_notebook

if TYPE_CHECKING:
    from pandas import DataFrame


def to_path(text: str | None) -> Path | None:
    return None if text is None else Path(text)


@dataclass(frozen=True, repr=False, eq=False)
class StudyResult:
    """The results of a study. Printing it shows the table and the verdicts, and a notebook also shows the figures.

    A shard and a dry run have no tables, so those attributes are None.

    Attributes:
        summary: One row for each cell and measure, with its Monte Carlo standard error.
        replications: One row for each replication and measure. The value of a failed replication is NaN.
        analysis: The claims, slopes, contrasts and crossings.
        failures: Each cause of failure in each cell, with the `cell` and `replication` for `load_replication`.
        warnings: Each warning in each cell.
        ok: True if the run is complete, every failure is allowed, and no claim is contradicted.
        complete: True if every replication has run.
        computed: The number of values that the run computed. The others were in the store.
        name: The study's name.
        directory: The directory of the result files.
        report: The path of report.html, if there is one.
        figures: The SVG text of each figure, by path.
        spec_file: The spec's file. A spec that was given as a dict is saved there.
        text: The result as the command prints it.
    """

    summary: DataFrame
    replications: DataFrame
    analysis: DataFrame
    failures: DataFrame
    warnings: DataFrame
    ok: bool
    complete: bool | None
    computed: int | None
    name: str
    directory: Path | None
    report: Path | None
    figures: dict[Path, str]
    spec_file: Path | None
    text: str

    @classmethod
    def _from_event(cls, event: dict[str, Any]) -> StudyResult:
        table_names = ["summary", "replications", "analysis", "failures", "warnings"]
        return cls(
            **{name: event["tables"].get(name) for name in table_names},
            ok=event["ok"],
            complete=event.get("complete"),
            computed=event.get("computed"),
            name=event["name"],
            directory=to_path(event.get("directory")),
            report=to_path(event.get("report")),
            # The figures are read at once, since a later run can replace their files.
            figures={path: path.read_text("utf-8") for path in map(Path, event.get("figures", []))},
            spec_file=to_path(event.get("specFile")),
            text=event["text"],
        )

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        """Each figure is an image of its own, so that the ids in two figures cannot collide."""
        sources = [base64.b64encode(svg.encode()).decode() for svg in self.figures.values()]
        images = [f'<p><img src="data:image/svg+xml;base64,{source}" alt="Figure"></p>' for source in sources]
        return "\n".join([f"<pre>{html.escape(self.text)}</pre>", *images])

    def _ipython_display_(self) -> None:
        """Each figure is an output of its own, which Quarto and nbconvert can convert to any format."""
        display = sys.modules["IPython.display"].display
        display({"text/plain": self.text}, raw=True)
        for path, svg in self.figures.items() if is_in_notebook() else []:
            display({"image/svg+xml": svg, "text/plain": f"<figure {path.stem}>"}, raw=True)


@dataclass(frozen=True, repr=False, eq=False)
class CheckResult:
    """The comparison of a study with its baseline.

    Attributes:
        ok: True if the check passed.
        comparisons: One row for each compared value, with its `baseline`, `value`, `verdict` and `passed`.
        problems: The other reasons for a failure, such as a missing baseline.
        updated: True if the baseline was written.
        baseline: The baseline's file.
        name: The study's name.
        text: The result as the command prints it.
    """

    ok: bool
    comparisons: DataFrame
    problems: list[str]
    updated: bool
    baseline: Path
    name: str
    text: str

    @classmethod
    def _from_event(cls, event: dict[str, Any]) -> CheckResult:
        fields = {name: event[name] for name in ["ok", "problems", "updated", "name", "text"]}
        return cls(comparisons=event["tables"]["comparisons"], baseline=Path(event["baseline"]), **fields)

    def __repr__(self) -> str:
        return self.text
