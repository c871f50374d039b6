"""An audit in progress."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from taxalink.core import Document, Label, Mention
from taxalink.formats.lists import Records
from taxalink.pipeline.audit.answers import Answers
from taxalink.pipeline.audit.estimates import estimates
from taxalink.pipeline.audit.questions import (
    Kind,
    Question,
    RandomSample,
    most_instructive,
    sentences_of,
)
from taxalink.support.errors import TaxalinkError

log = logging.getLogger(__name__)


class Audit:
    """Questions about some annotated notes. Each answer is saved as it is given.

    `current` is the question to answer, or None when there are no more.
    """

    def __init__(
        self,
        notes: Sequence[Document],
        labels: Sequence[Label],
        answers: Answers,
        limit: int,
        seed: int = 0,
        gains: Mapping[str, float] | None = None,
    ) -> None:
        """Ask at random or, given the `gains` of doubtful names, what would teach the most."""
        self.labels, self._answers = labels, answers
        self._sample = RandomSample(notes, seed)
        self._random = self._answered(self._sample.sentences)
        self._chosen = self._answered(sentences_of(notes, Kind.CHOSEN))
        singly = (question for each in self._sample.mentions.values() for question in each)
        if unused := len(answers) - len([*self._random, *self._chosen, *self._answered(singly)]):
            log.warning(
                "Earlier answers that are kept but not used, since their note, its mentions or "
                "the labels have changed: %d.",
                unused,
            )
        every: Iterable[Question] = self._sample
        if gains is not None:
            scored = {question.place for question in self._random}
            free = (q for q in sentences_of(notes, Kind.CHOSEN) if q.place not in scored)
            every = most_instructive(free, gains)
        self.questions = list(islice(every, limit))

    @property
    def current(self) -> Question | None:
        return next((q for q in self.questions if self._answers.get(q) is None), None)

    @property
    def answered(self) -> int:
        return len(self._answered(self.questions))

    def answer(self, right: Iterable[Mention]) -> None:
        """Answer the current question.

        Args:
            right: For a sentence, all the mentions that it really has. For a mention, that one if
                it is right, and otherwise none. Only their spans and labels are kept.
        """
        if not (question := self.current):
            raise TaxalinkError("every question has its answer. Give a higher limit for more.")
        right = list(right)
        for m in right:
            if not isinstance(m, Mention):
                raise TaxalinkError("an answer is a list of Mentions, such as current.mentions.")
            if not (question.start <= m.start < m.end <= question.end and m.label in self.labels):
                raise TaxalinkError("a mention is outside the question's text, or its labels.")
        self._answers.put(question, right)
        self._sentences(question.kind).append(question)
        self._save()

    def undo(self) -> Question | None:
        """Take back the last answer, also of an earlier sitting, and return its question."""
        if not (answered := self._answered(self.questions)):
            return None
        self._answers.remove(question := answered[-1])
        if question in (sentences := self._sentences(question.kind)):
            sentences.remove(question)
        self._save()
        return question

    def estimates(self) -> Records:
        """Return each label's precision and recall with 95% intervals, from the random answers."""
        return estimates(self._sample, self._answers.get)

    def gold(self, *, chosen: bool = False) -> list[Document]:
        """Return the random sentences as gold to score on, or the `chosen` ones to train on."""
        return self._answers.gold(self._to_train_on() if chosen else self._random)

    def _sentences(self, kind: Kind) -> list[Question]:
        return {Kind.SENTENCE: self._random, Kind.CHOSEN: self._chosen}.get(kind, [])

    def _to_train_on(self) -> list[Question]:
        scored = {question.place for question in self._random}
        return [question for question in self._chosen if question.place not in scored]

    def _answered(self, questions: Iterable[Question]) -> list[Question]:
        return [question for question in questions if self._answers.get(question) is not None]

    def _save(self) -> None:
        self._answers.save(self._random, self._to_train_on())
