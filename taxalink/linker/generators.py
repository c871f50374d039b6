"""The codes that a mention may have, each with the evidence for it.

No feature names a labeling function, so a model outlives changes to them.
"""

from collections.abc import Callable, Collection, Iterator, Sequence

from taxalink.corpus import Code
from taxalink.corpus.tokens import name_key
from taxalink.kb.grammar import SPANISH
from taxalink.kb.records import IMPORTED, USER
from taxalink.linker import parts
from taxalink.linker.question import Clue, Question
from taxalink.names.fuzzy import FuzzyIndex, nearest
from taxalink.names.lexicon import lexicon_index, organisms
from taxalink.names.patterns import by_pattern

Evidence = dict[str, float]
"""Features by name, each from -1 to 1."""


def annotations(question: Question) -> Iterator[Clue]:
    codes = question.context.memory.codes(question.key)
    genus = question.genus_spelt_out if codes else None
    for code, count in codes.items():
        # What "E. coli" meant in other notes says nothing once this one has written "Entamoeba".
        if not genus or name_key(question.context.kb.describe(code)).startswith(genus):
            yield code, {"annotated": count / codes.total(), "annotated_often": 1 - 1 / count}


def votes(question: Question) -> Iterator[Clue]:
    words, found = question.positions, organisms(question.context.kb, question.key)
    for vote in question.context.votes_within(question.span) if words else ():
        if vote.code and vote.span.start <= words[0] and vote.span.stop > words[-1]:
            composed = vote.code.narrower and not found
            own = not vote.function.built_in
            named = any(name.code == vote.code for name in found)
            if named and not own and not found[0].in_lexicon and len({n.code for n in found}) > 1:
                continue  # the function took the first of NCBI's homonyms, and knows no better
            yield (
                vote.code,
                {
                    "voted": 1.0,
                    "voted_and_named": named,
                    "users_own": own,
                    "voted_narrower": composed,
                },
            )


def names(question: Question) -> Iterator[Clue]:
    """Exact, folded and plural."""
    found = organisms(question.context.kb, question.key)
    for name in found:
        source, first = name.kind.source, name.code == found[0].code
        yield (
            name.code,
            {"named": 1.0, "likeliest_homonym": first, "users_own": first and source == USER}
            | {"may_be_surname": name.ordinary and question.is_capitalised_word}
            | {"in_lexicon": name.in_lexicon and source != IMPORTED}
            # García and Molina are genera too.
            | {
                "ncbi_everyday": not found[0].in_lexicon
                and len(question.positions) == 1
                and question.is_everyday
            },
        )


def inflections(question: Question) -> Iterator[Clue]:
    for index in _indexes(question):
        for key in index.by_stem(question.key):
            yield from _meanings(question, key, index, {"inflected": 1.0})


def patterns(question: Question) -> Iterator[Clue]:
    """Abbreviated genera, 'X spp' and 'virus de X'."""
    first, _, rest = question.key.partition(" ")
    if len(first) < 3 and SPANISH.frequency(rest) > 3.2:  # slow to expand, and no epithet
        return
    found = list(by_pattern(question.context.kb, question.key))
    for number, name in enumerate(found[:4]):
        yield name.code, {"pattern": 1.0, "first_of_pattern": number == 0}


def epithets(question: Question) -> Iterator[Clue]:
    """A species by its epithet, when its genus is another or is left out."""
    kb, words = question.context.kb, question.key.split()
    if len(words) > 2 or len(words[-1]) < 5 or SPANISH.frequency(words[-1]) > 2.5:
        return
    genera = [name.code for name in kb.named(words[0]) if kb.rank(name.code) == "genus"]
    for index in _indexes(question):
        for key in index.by_last_word(words[-1])[:5]:
            for code, clue in _meanings(question, key, index, {"same_epithet": 1.0}):
                if kb.rank(code) == "species" and (len(words[0]) > 2 or key[0] == words[0][0]):
                    ranks = {taxon.rank for genus in genera for taxon in kb.lineage(code | genus)}
                    yield code, clue | {"related_genus": "class" in ranks or key[0] == words[0][0]}


def latin_by_ear(question: Question) -> Iterator[Clue]:
    for index in _indexes(question):
        for key in index.by_sound(question.key):
            yield from _meanings(question, key, index, {"sounds_alike": 1.0})


def edit_distance(question: Question) -> Iterator[Clue]:
    close = False
    for index in _indexes(question):
        for key, similarity in index.by_edits(question.key):
            close |= similarity > 0.9 and key != question.key
            yield from _meanings(question, key, index, _similar(question, similarity))
    # NCBI's millions are slow to search, and hold Latin names only.
    if not close and question.may_be_latin:
        for hit in question.context.kb.similar(question.key, limit=3):
            alike = _alike_beyond_virus(question.key, name_key(hit.name.text))
            if alike and hit.similarity < 1 and not hit.name.in_lexicon:
                lone = len(question.positions) == 1
                yield hit.code, _similar(question, hit.similarity) | {"lone_ncbi_word": lone}


def ngrams(question: Question) -> Iterator[Clue]:
    for index in _indexes(question):
        for key, cosine in index.by_ngrams(question.key):
            same = len(key.split()) == len(question.positions)
            clue = {"shared_ngrams": 2 * cosine - 1, "as_many_words": same}
            yield from _meanings(question, key, index, clue)


def roots(question: Question) -> Iterator[Clue]:
    """A name from which the first word may be derived: 'conidiación'."""
    word = question.key.partition(" ")[0]
    for index in _indexes(question) if not parts.has_parts(question) else ():
        for key, share in index.by_root(SPANISH.without_prefix(word)):
            yield from _meanings(question, key, index, {"shared_root": share})


def the_note(question: Question) -> Iterator[Clue]:
    """A name elsewhere in the note, of which this is the initials, a word or a misspelling."""
    context, key = question.context, question.key
    for code in context.shortened_to(key, question.span) if len(question.positions) < 3 else ():
        yield code, {"short_for_name_in_note": 1.0}
    for code in context.most_like(key, question.span):
        yield code, {"like_name_in_note": 1.0}


_Generator = Callable[[Question], Iterator[Clue]]
# These know the mention as a whole. The rest guess, and are asked only if these have nothing sure.
KNOWING: tuple[_Generator, ...] = (annotations, votes, names)
GUESSING: tuple[_Generator, ...] = (
    *(inflections, patterns, epithets, latin_by_ear, edit_distance, ngrams, roots, the_note),
    *(parts.heads, parts.lists, parts.types),
)
GENERATORS = tuple(generator.__name__ for generator in KNOWING + GUESSING)


def candidates(question: Question, without: Collection[str] = ()) -> dict[Code, Evidence]:
    found: dict[Code, Evidence] = {}

    def ask(generators: Sequence[_Generator]) -> None:
        for generator in generators if question.key else ():
            clues = () if generator.__name__ in without else generator(question)
            for code, features in clues:
                evidence = found.setdefault(code, {})
                for name, value in features.items():
                    evidence[name] = max(float(value), evidence.get(name, -1.0))

    if not question.blind:
        ask(KNOWING)
    if not any(map(_is_sure, found.values())):
        ask(GUESSING)
    return found


def _is_sure(evidence: Evidence) -> bool:
    """Among NCBI's millions of names, one may match by chance; a vote may itself be a guess."""
    backed = evidence.get("voted") and not evidence["voted_narrower"]
    return bool(backed or any(map(evidence.get, ("annotated", "in_lexicon", "users_own"))))


def _indexes(question: Question) -> tuple[FuzzyIndex, FuzzyIndex]:
    return question.context.memory.annotations.index, lexicon_index(question.context.kb)


def _meanings(question: Question, key: str, index: FuzzyIndex, clue: Evidence) -> Iterator[Clue]:
    """The codes of a name like the mention's."""
    ours, theirs = set(question.key.split()), set(key.split())
    # A name inside the mention is a head, and "herpes 1" is no slip for "herpes 6".
    ours_short, theirs_short = ({word for word in side if len(word) < 2} for side in (ours, theirs))
    if theirs <= ours and (theirs < ours or key == question.key):
        return
    if not _alike_beyond_virus(question.key, key):
        return
    if ours_short and theirs_short and ours_short != theirs_short:
        return
    if index is question.context.memory.annotations.index:
        for code, _ in question.context.memory.codes(key).most_common(1):
            yield code, clue | {"like_annotation": 1.0}
    else:
        for name in organisms(question.context.kb, key)[:1]:
            yield name.code, clue | {"like_lexicon": 1.0}


def _alike_beyond_virus(one: str, other: str) -> bool:
    """That ending alone makes "zorbavirus" look like "bornavirus"."""
    if " " in one or not (one.endswith("virus") and other.endswith("virus")):
        return True
    return bool(nearest(SPANISH.sound(one[:-5] + "n"), [SPANISH.sound(other[:-5] + "n")], limit=1))


def _similar(question: Question, similarity: float) -> Evidence:
    slips = (1 - similarity) * len(question.key)
    return {"similar": max(0.0, similarity - 0.75) * 4, "one_slip": slips < 1.2}
