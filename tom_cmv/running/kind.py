"""What a task declares, so that the rest of the package can serve it without knowing it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from inspect_ai.log import EvalLog, EvalSample, EvalSpec
from inspect_ai.model import ModelOutput

from tom_cmv.corpus.store import TableName
from tom_cmv.metrics.catalogue import check_options
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import Reporter

ROUNDING = 0.006  # A spreadsheet may keep only two decimals of a score.
LIKELY_READING_GAIN = 3.5  # In points. One capable model gained about this much on each task.
MORE_ITEMS = (
    "A real gain may well be smaller. For a model that was not tuned on it, the whole of "
    "tan2016-train is about four times the size of tan2016."
)

Item = Mapping[str, Any]  # This is a post or a pair: a row of the corpus, or what is known of it.


class Wanted(NamedTuple):
    """What `tom-cmv score` was asked for."""

    metrics: Sequence[str] | None  # It is None for those that each log's run asked for.
    options: Mapping[str, Any]
    grader: str | None


class Step(NamedTuple):
    """The scoring that one metric still needs in one log."""

    metric: str
    run: Callable[[Reporter, str], None]  # It takes the name to show its progress under.


class Outlook(NamedTuple):
    """What `tom-cmv estimate` says of a run, beside the model's own calls."""

    grader_calls: Sequence[tuple[str, int]] = ()  # Each is a prompt and its answer's tokens.
    scoring_time: str = "under a minute on this machine."
    downloads: str = "nothing for the run, apart from your model."
    what_it_can_show: Sequence[str] = ()


class Kind(ABC):
    name: ClassVar[str]
    version: ClassVar[int]  # It rises when a change to the prompt or its reading moves scores.
    title: ClassVar[str]
    unit: ClassVar[str]  # This is what an item is called.
    table: ClassVar[TableName]
    content: ClassVar[tuple[str, ...]]  # Items are the same if these fields are.
    target: ClassVar[str]  # This field is a sample's target, unless `target_of` gives another.
    cluster: ClassVar[str] = "post_id"  # Items that share this fact are not independent.
    chance: ClassVar[float | None] = None
    template: ClassVar[Path]
    placeholders: ClassVar[tuple[str, ...]] = ()  # A template needs these, beside the post's.
    id_prefix: ClassVar[str]  # The ids of `tom-cmv prompts` start with it.
    answer_tokens: ClassVar[int] = 200  # An estimate takes each answer to be this long.
    metrics: ClassVar[Sequence[str]]  # Tables show them in this order.
    lead_metrics: ClassVar[Sequence[str]] = ()  # The first that a report has is its lead.
    side_metrics: ClassVar[Sequence[str]] = ()  # Each has a section of its own.
    # Each of these figures is a metric's mean under the items' `weight`.
    weighted: ClassVar[Mapping[str, str]] = {}
    checks: ClassVar[str] = ""  # This scorer only counts answers, and is no column of the report.
    # scores.csv has these columns too, each with the type of its values.
    item_facts: ClassVar[Mapping[str, type]] = {}
    # These are columns too. They take the whole corpus to work out, and older files lack them.
    corpus_facts: ClassVar[Mapping[str, type]] = {}
    reading_metrics: ClassVar[Sequence[str]] = ()  # Only these have a reading gain.
    reading_advice: ClassVar[str] = ""  # This says how to get one.
    declined: ClassVar[str] = "0"  # This matches the brief of an answer that gives none.
    solvers: ClassVar[Sequence[str]]  # A run with any other solver is another condition.
    is_rated: ClassVar[bool] = False  # People can rate its outputs.

    @abstractmethod
    def read_answer(self, sample: EvalSample) -> dict[str, Any]:
        """The sample's columns in the table of scores, which `logs.table` lists."""

    @abstractmethod
    def steps(self, log: EvalLog, wanted: Wanted) -> list[Step]:
        """What would fill in the log's missing scores. A wrong option shows here."""

    @abstractmethod
    def analysis(self) -> Any:
        """`report.plain.PlainAnalysis`, or a subclass with more sections. Import it inside this
        method, since Inspect loads every kind on each of its commands."""

    def calls(self, item: Item) -> list[Item]:
        """The fields to put into the template, for each call that the item takes."""
        return [item]

    def target_of(self, item: Item) -> Any:
        return item[self.target]

    def facts_of(self, item: Item) -> dict[str, Any]:
        return {}

    def facts_of_corpus(self, items: Mapping[str, Item], text_hash: str) -> Mapping[str, Item]:
        """The `corpus_facts` of each item of a whole table. Each sample keeps its own."""
        return {key: {} for key in items}

    def add_corpus_facts(self, items: Mapping[str, dict[str, Any]], text_hash: str) -> None:  # noqa: B027
        """Completes the items of a stored run that is older than those facts."""

    def read_matrix(self, answer: Mapping[str, Any], matrix: list[list[float]]) -> dict[str, float]:
        """More columns for a score that comes with a matrix."""
        return {}

    def cells_that_fit(self, item: Item, answers: Sequence[Item]) -> dict[str, bool]:
        """For a row of a scores.csv, whether each of these columns can be true."""
        return {}

    def can_earn(self, metric: str, briefs: Sequence[str], value: float) -> bool:
        """For such a row, whether answers with these briefs can have this mean."""
        return True

    def task_name(self, condition: str) -> str:
        return self.name

    def note_imported(self, metadata: dict[str, Any], output: ModelOutput) -> None:  # noqa: B027
        """Does for an answer from a file what the solver does after a call."""

    def upgrade(self, log: EvalLog, wanted: Wanted) -> str:
        """Brings a log up to today's version, and says what that changed."""
        return ""

    def update_checks(self, log: EvalLog) -> None:  # noqa: B027
        """Runs after a log's scores have changed."""

    def doubts(self, log: EvalLog) -> Iterable[str]:
        """The reasons not to take this log's figures at face value."""
        return ()

    def forecast(self, spec: EvalSpec) -> str:
        """What to tell the user as the task starts."""
        return ""

    def outlook(self, items: Sequence[Item], runs: tuple[int, int], wanted: Wanted) -> Outlook:
        """`runs` are the numbers of conditions and of epochs."""
        if wanted.metrics is not None:
            raise TomCmvError(
                f"{self.name} has a right answer, and no metrics. Leave out --metrics."
            )
        check_options(wanted.options, [])
        return Outlook()


Kinds = Mapping[str, Kind]
