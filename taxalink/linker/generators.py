"""Generating the candidate codes of a mention, each with the evidence for it.

No feature names a labeling function, so a trained model stays valid when functions change.
"""

from collections.abc import Callable, Collection, Iterator

from taxalink.core import Code, zipf
from taxalink.core.tokens import name_key
from taxalink.kb.records import IMPORTED, USER
from taxalink.lexicon.fuzzy import COGNATE, LOOSE, VERY_CLOSE, FuzzyIndex, nearest
from taxalink.lexicon.misspellings import lexicon_index, organisms
from taxalink.lexicon.patterns import by_pattern
from taxalink.lexicon.search import similar
from taxalink.linker import parts
from taxalink.linker.meaning import Nearest, meanings
from taxalink.linker.mention_context import Candidate, MentionContext

Evidence = dict[str, float]
"""Features by name, each from -1 to 1."""

_ONE_EDIT = 1.2  # edits are estimated from the similarity, so one may come out a little above 1


def annotations(context: MentionContext) -> Iterator[Candidate]:
    codes = context.gold.codes(context.key)
    genus = context.genus_spelt_out if codes else None
    for code, count in codes.items():
        # If this note spells out "Entamoeba", ignore what "E. coli" meant in other notes.
        if not genus or name_key(context.kb.describe(code)).startswith(genus):
            yield code, {"annotated": count / codes.total(), "annotated_often": 1 - 1 / count}


def votes(context: MentionContext) -> Iterator[Candidate]:
    words, found = context.positions, organisms(context.kb, context.key)
    for vote in context.in_note.votes_within(context.span) if words else ():
        if vote.code and vote.span.start <= words[0] and vote.span.stop > words[-1]:
            composed = vote.code.narrower and not found
            own = not vote.function.built_in
            named = any(name.code == vote.code for name in found)
            if named and not own and not found[0].in_lexicon and len({n.code for n in found}) > 1:
                continue  # the function only took the first of NCBI's homonyms
            yield (
                vote.code,
                {
                    "voted": 1.0,
                    "voted_and_named": named and found[0].code == vote.code,
                    "users_own": own,
                    "voted_narrower": composed,
                },
            )


def names(context: MentionContext) -> Iterator[Candidate]:
    """Yield the codes of the KB's names that match the mention exactly, folded or as a plural."""
    found = organisms(context.kb, context.key)
    for name in found:
        source, first = name.kind.source, name.code == found[0].code
        yield (
            name.code,
            {"named": 1.0, "likeliest_homonym": first, "users_own": first and source == USER}
            | {"may_be_surname": name.ordinary and context.is_capitalised_word}
            | {"in_lexicon": name.in_lexicon and source != IMPORTED}
            # García and Molina are genera too.
            | {
                "ncbi_everyday": not found[0].in_lexicon
                and len(context.positions) == 1
                and context.is_everyday
            },
        )


def inflections(context: MentionContext) -> Iterator[Candidate]:
    for index in _indexes(context):
        for key in index.by_stem(context.key):
            yield from _codes_of(context, key, index, {"inflected": 1.0})


def patterns(context: MentionContext) -> Iterator[Candidate]:
    """Yield the codes for an abbreviated genus, 'X spp' or 'virus de X'."""
    first, _, rest = context.key.partition(" ")
    if (
        len(first) < 3 and context.grammar.frequency(rest) > zipf.EPITHET
    ):  # too common to be an epithet, and slow to expand
        return
    found = list(by_pattern(context.kb, context.key))
    for number, name in enumerate(found[:4]):
        yield name.code, {"pattern": 1.0, "first_of_pattern": number == 0}


def epithets(context: MentionContext) -> Iterator[Candidate]:
    """Yield species with the mention's epithet, for when its genus is different or omitted."""
    kb, words = context.kb, context.key.split()
    if (
        len(words) > 2
        or len(words[-1]) < 5
        or context.grammar.frequency(words[-1]) > zipf.MISSPELLING
    ):
        return
    genera = [name.code for name in kb.named(words[0]) if kb.rank(name.code) == "genus"]
    for index in _indexes(context):
        for key in index.by_last_word(words[-1])[:5]:
            for code, features in _codes_of(context, key, index, {"same_epithet": 1.0}):
                if kb.rank(code) == "species" and (len(words[0]) > 2 or key[0] == words[0][0]):
                    ranks = {taxon.rank for genus in genera for taxon in kb.lineage(code | genus)}
                    yield (
                        code,
                        features | {"related_genus": "class" in ranks or key[0] == words[0][0]},
                    )


def latin_by_ear(context: MentionContext) -> Iterator[Candidate]:
    for index in _indexes(context):
        for key in index.by_sound(context.key):
            yield from _codes_of(context, key, index, {"sounds_alike": 1.0})


def edit_distance(context: MentionContext) -> Iterator[Candidate]:
    close = False
    for index in _indexes(context):
        for key, similarity in index.by_edits(context.key):
            close |= similarity > VERY_CLOSE and key != context.key
            yield from _codes_of(context, key, index, _similar(context, similarity))
    # NCBI's millions of names are slow to search, and help only with Latin mentions.
    if not close and context.searches_ncbi and context.may_be_latin:
        for hit in similar(context.kb, context.key, limit=3):
            alike = _alike_beyond_virus(context, name_key(hit.name.text))
            if alike and hit.similarity < 1 and not hit.name.in_lexicon:
                lone = len(context.positions) == 1
                yield hit.code, _similar(context, hit.similarity) | {"lone_ncbi_word": lone}


def ngrams(context: MentionContext) -> Iterator[Candidate]:
    for index in _indexes(context):
        for key, cosine in index.by_ngrams(context.key):
            same = len(key.split()) == len(context.positions)
            features = {"shared_ngrams": 2 * cosine - 1, "as_many_words": same}
            yield from _codes_of(context, key, index, features)


def roots(context: MentionContext) -> Iterator[Candidate]:
    """Yield the codes of names from which the first word may be derived: 'conidiación'."""
    word = context.key.partition(" ")[0]
    for index in _indexes(context) if not parts.has_parts(context) else ():
        for key, share in index.by_root(context.grammar.without_prefix(word)):
            yield from _codes_of(context, key, index, {"shared_root": share})


def cognates(context: MentionContext) -> Iterator[Candidate]:
    """Yield similar-sounding names, for a language with no pack: 'formigas', 'xermes'."""
    if (language := context.note.language).has_pack:
        return
    # A name too short or ordinary to search notes for can still link a given mention: "gato".
    lent = (organisms(context.kb.in_language(each.code), context.key) for each in language.lenders)
    same = next((name for names in lent for name in names if name.in_lexicon), None)
    if same and not any(name.in_lexicon for name in context.kb.named(context.key)):
        yield same.code, {"named": 1.0, "likeliest_homonym": 1.0, "in_lexicon": 1.0}
        return
    found = (index := lexicon_index(context.kb)).by_likeness(context.key)
    for key, likeness in found:
        features = {"cognate": 1.0, "cognate_likeness": (likeness - COGNATE) / (1 - COGNATE)}
        features["nearest_cognate"] = likeness == found[0][1]
        features["cognate_phrase"] = len(context.positions) > 1
        yield from _codes_of(context, key, index, features)


def the_note(context: MentionContext) -> Iterator[Candidate]:
    """Yield the codes of names elsewhere in the note that the mention shortens or misspells."""
    in_note, key = context.in_note, context.key
    for code in in_note.shortened_to(key, context.span) if len(context.positions) < 3 else ():
        yield code, {"short_for_name_in_note": 1.0}
    for code in in_note.most_like(key, context.span):
        yield code, {"like_name_in_note": 1.0}


_Generator = Callable[[MentionContext], Iterator[Candidate]]
# Exact generators look up the whole mention. Approximate ones run if no candidate is certain.
EXACT: tuple[_Generator, ...] = (annotations, votes, names)
APPROXIMATE: tuple[_Generator, ...] = (
    *(inflections, patterns, epithets, latin_by_ear, edit_distance, ngrams, roots, the_note),
    *(parts.heads, parts.lists, parts.types, cognates),
)
GENERATORS = tuple(generator.__name__ for generator in (*EXACT, *APPROXIMATE, meanings))


def candidates(
    context: MentionContext, without: Collection[str] = (), by_meaning: Nearest | None = None
) -> dict[Code, Evidence]:
    found: dict[Code, Evidence] = {}

    def ask(generator: Callable[..., Iterator[Candidate]], *arguments: object) -> None:
        if context.key and generator.__name__ not in without:
            for code, features in generator(context, *arguments):
                evidence = found.setdefault(code, {})
                for name, value in features.items():
                    evidence[name] = max(float(value), evidence.get(name, -1.0))

    for generator in () if context.approximate else EXACT:
        ask(generator)
    if not any(map(_is_sure, found.values())):
        for generator in APPROXIMATE:
            ask(generator)
        if by_meaning and not any(map(_is_known, found.values())):
            ask(meanings, by_meaning)
    return found


def _is_known(evidence: Evidence) -> bool:
    """Return whether the mention has a voted code or is a Latin name, so needs no embedding."""
    latin = "named" in evidence and not evidence.get("ncbi_everyday")
    return latin or "voted" in evidence


def _is_sure(evidence: Evidence) -> bool:
    """Return whether exact evidence suffices. An NCBI name alone or a composed `|H` does not."""
    backed = evidence.get("voted") and not evidence["voted_narrower"]
    return bool(backed or any(map(evidence.get, ("annotated", "in_lexicon", "users_own"))))


def _indexes(context: MentionContext) -> tuple[FuzzyIndex, FuzzyIndex]:
    return context.gold.index, lexicon_index(context.kb)


def _codes_of(
    context: MentionContext, key: str, index: FuzzyIndex, features: Evidence
) -> Iterator[Candidate]:
    """Yield the codes of `key`, a name that resembles the mention."""
    ours, theirs = set(context.key.split()), set(key.split())
    # Names inside the mention are left to `heads`, and "herpes 1" is no typo of "herpes 6".
    ours_short, theirs_short = ({word for word in side if len(word) < 2} for side in (ours, theirs))
    if theirs <= ours and (theirs < ours or key == context.key):
        return
    if not _alike_beyond_virus(context, key):
        return
    if ours_short and theirs_short and ours_short != theirs_short:
        return
    if index is context.gold.index:
        for code, _ in context.gold.codes(key).most_common(1):
            yield code, features | {"like_annotation": 1.0}
    else:
        for name in organisms(context.kb, key)[:1]:
            yield name.code, features | {"like_lexicon": 1.0}


def _alike_beyond_virus(context: MentionContext, other: str) -> bool:
    """Return whether two names are alike apart from "-virus", unlike "zorbavirus", "bornavirus"."""
    one, sound = context.key, context.grammar.sound
    if " " in one or not (one.endswith("virus") and other.endswith("virus")):
        return True
    return bool(nearest(sound(one[:-5] + "n"), [sound(other[:-5] + "n")], limit=1))


def _similar(context: MentionContext, similarity: float) -> Evidence:
    edits = (1 - similarity) * len(context.key)
    return {"similar": max(0.0, similarity - LOOSE) * 4, "one_slip": edits < _ONE_EDIT}
