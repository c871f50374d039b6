"""The groups of organisms that bear on clinical impact, by lineage."""

from taxalink.core import Code
from taxalink.kb import Store
from taxalink.kb.records import BACTERIA
from taxalink.kb.store import per_kb

# The groups are given as taxids of the core's tree, since NCBI renames and splits taxa.
_GROUPS = {
    "animal": Code.of(33208),
    "vertebrate": Code.of(7742),
    "plant": Code.of(33090),
    "microbe": Code.of(2, 4751, 10239),
    # Canidae, Felidae, Equidae, Bovidae, Suidae, Camelidae, Leporidae, Rodentia, Mustelidae,
    # Aves, Testudines
    "kept": Code.of(9608, 9681, 9788, 9895, 9821, 9835, 9979, 9989, 9655, 8782, 8459),
    # Iguania, Boidae, Pythonidae, Erinaceidae, Pantherophis
    "exotic_pet": Code.of(8511, 8572, 34984, 9363, 201800),
    # Agaricus bisporus, Lentinula edodes, Pleurotus, Boletus edulis, Lactarius deliciosus,
    # Cantharellus
    "edible_fungus": Code.of(5341, 5353, 5320, 36056, 55514, 36065),
    # Hexapoda, Chelicerata, Myriapoda, Cnidaria, Serpentes
    "biter": Code.of(6960, 6843, 61985, 6073, 8570),
    # Staphylococcus, Enterococcus, Enterobacterales, Pseudomonas, Acinetobacter,
    # Stenotrophomonas, Clostridioides, Saccharomycetales
    "hospital_germ": Code.of(1279, 1350, 91347, 286, 469, 40323, 1870884, 4892),
    # Seldom named unless they did harm: Ixodida, Reduviidae, Cimicidae, Siphonaptera, Araneae,
    # Scorpiones, Lepidoptera, Viperidae, Elapidae
    "harmful": Code.of(6935, 27479, 30078, 7509, 6893, 6855, 7088, 8689, 8602),
    # Seldom caught outside hospital: Acinetobacter, Stenotrophomonas, Pseudomonas, Serratia,
    # Enterobacter, Burkholderia cepacia complex, Clostridioides, Enterococcus faecium,
    # Staphylococcus epidermidis, S. haemolyticus, S. hominis
    "mostly_in_hospital": Code.of(
        469, 40323, 286, 613, 547, 87882, 1870884, 1352, 1282, 1283, 1290
    ),
    # Seldom caught in hospital: Salmonella, Shigella, Yersinia
    "foodborne": Code.of(590, 620, 629),
}
# Equidae, Bovidae, Suidae, Cervidae, Leporidae, Galliformes, Anatidae, Actinopterygii, Decapoda,
# Bivalvia, Cephalopoda
_EATEN = Code.of(9788, 9895, 9821, 9850, 9979, 8976, 8830, 7898, 6683, 6544, 6605)
FOOD_TOPICS = ("foods", "seafood")
# Groups that match an exact code: LivingNER's for livestock, shellfish and the rose family.
_BY_CODE = {
    Code.parse("7711|H"): "livestock",
    Code.of(6447, 6657): "food_class",
    Code.of(3745): "food_class",
}
_NARROW_RANKS = ("genus", "species", "subspecies", "varietas")
_ARTHROPODS, _GRASSES = Code.of(6656), Code.of(4479)


@per_kb
def may_have_resistance(kb: Store, code: Code, kind: str) -> bool:
    """Return whether a laboratory would test the organism for this kind of resistance."""
    rules = (*kb.language.context["enzyme"], *kb.language.context["mechanism"])
    carriers = (rule.under for rule in rules if rule.category == kind)
    return bool(code.taxids) and any(kb.drift.holds(taxa or BACTERIA, code) for taxa in carriers)


@per_kb
def groups(kb: Store, code: Code) -> frozenset[str]:
    found = {name for name, ancestors in _GROUPS.items() if kb.drift.holds(ancestors, code)}
    plain = Code(code.taxids)
    if plain == _ARTHROPODS:
        found.add("biter")
    named_as_food = any(name.kind.name in FOOD_TOPICS for name in kb.names_of(code))
    # "Cereales" has the code of the grass family, which notes also name for its pollen.
    if kb.drift.holds(_EATEN, code) or (named_as_food and plain != _GRASSES):
        found.add("edible")
    if plain == _GRASSES:
        found.add("grass")
    if code in _BY_CODE:
        found.add(_BY_CODE[code])
    if "plant" in found and any(kb.rank(taxid) not in _NARROW_RANKS for taxid in code.taxids):
        found.add("plant_group")
    if any(map(kb.is_broad, code.taxids)):
        found.add("unspecific")
    return frozenset(found)
