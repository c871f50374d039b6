"""Parts of the taxonomy as networkx graphs. The whole of it is never held in memory."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, BinaryIO

import networkx as nx

from taxalink.core import Code
from taxalink.kb.records import Taxon
from taxalink.kb.store import Store
from taxalink.kb.taxonomy import Query
from taxalink.kb.terminology import Terminology
from taxalink.support.errors import TaxalinkError

if TYPE_CHECKING:
    Tree = nx.DiGraph[str]
    """Nodes are codes as text, with a name and a rank. Edges go from parent to child."""

MOST_NODES = 200_000
NARROWER_RANK = "narrower concept"
_NOT_IN_NHX = re.compile(r"[\s:=,;()\[\]]")


def joining_tree(kb: Store, codes: Iterable[Query] | Query, *, rooted: bool = False) -> "Tree":
    """Return the tree that joins some taxa to their lowest common ancestor.

    Args:
        kb: The KB whose tree is read.
        codes: The taxa, each a code, a taxid or a name.
        rooted: Whether the tree goes on up to the root.
    """
    queries = codes if isinstance(codes, Iterable) and not isinstance(codes, str) else [codes]
    if not (taxa := [kb.current(query) for query in queries]):
        raise TaxalinkError("a tree needs at least one taxon. Give a code, a taxid or a name.")
    tree: Tree = nx.DiGraph()
    above = 0 if rooted else len(kb.lineage(kb.lca(*taxa))) - 1
    for code in taxa:
        for taxid in sorted(code.taxids):
            _add_taxa(tree, kb.lineage(taxid)[above:])
            if code.narrower:
                _add_narrower(tree, kb, taxid)
    return tree


def subtree(kb: Store, code: Query, depth: int | None = None) -> "Tree":
    """Return the tree of a taxon and its descendants.

    Args:
        kb: The KB whose tree is read.
        code: The taxon, as a code, a taxid or a name.
        depth: How many levels to go down. By default, all.
    """
    code = kb.current(code)
    tree = joining_tree(kb, [code])
    level = [] if code.narrower else sorted(code.taxids)
    narrowed = kb.narrowed_taxa()
    while level and depth != 0:
        found = kb.child_taxa(level, limit=MOST_NODES + 1)
        if len(tree) + len(found) > MOST_NODES:
            raise TaxalinkError(
                f"{kb.describe(code)} has over {MOST_NODES:,} taxa under it. "
                "Choose a lower taxon, or give --depth."
            )
        for taxid in sorted(narrowed.intersection(level)):
            _add_narrower(tree, kb, taxid)
        _add_taxa(tree, found)
        level, depth = [taxon.taxid for taxon in found], depth and depth - 1
    return tree


def term_graph(terminology: Terminology, codes: Sequence[Code], depth: int | None = None) -> "Tree":
    """Return a concept and all under it, or several concepts and all above them.

    A concept may have several parents, so this need not be a tree.
    """
    above = {each for code in codes for each in terminology.ancestors(code)}
    nodes = sorted(above, key=str) if codes[1:] else list(terminology.descendants(codes[0], depth))
    graph: Tree = nx.DiGraph()
    for code in nodes:
        graph.add_node(str(code), name=terminology.describe(code), rank="concept")
    edges = ((str(parent), str(code)) for code in nodes for parent in terminology.parents(code))
    graph.add_edges_from(edge for edge in edges if edge[0] in graph)
    return graph


def draw_tree(tree: "Tree") -> str:
    """Return the tree as text: a line for each node, indented only where lineages branch."""
    labelled = tree.copy()
    for code, node in labelled.nodes(data=True):
        node["label"] = f"{node['name']} ({node['rank']}, {code})"
    lines = nx.generate_network_text(labelled, vertical_chains=True)
    return "\n".join(line for line in lines if line.endswith(")"))  # without the bare arrows


def write_graphml(tree: "Tree", file: BinaryIO) -> None:
    nx.write_graphml(tree, file)


def write_newick(tree: "Tree", file: BinaryIO) -> None:
    """Write Newick with names as labels, and each node's code and rank in an NHX comment."""
    if not nx.is_arborescence(tree):
        raise TaxalinkError("Newick holds trees, and these concepts form none. Use GraphML.")
    root, written = next(nx.topological_sort(tree)), dict[str, str]()
    for code in nx.dfs_postorder_nodes(tree, root):
        node = tree.nodes[code]
        children = ",".join(written.pop(child) for child in tree.successors(code))
        label = node["name"].replace("'", "''")
        rank = re.sub(r"\W", "_", node["rank"])
        tag = f"[&&NHX:code={_NOT_IN_NHX.sub('_', code)}:rank={rank}]"
        written[code] = f"({children})" * bool(children) + f"'{label}'{tag}"
    file.write(f"{written[root]};\n".encode())


def _add_taxa(tree: "Tree", taxa: Iterable[Taxon]) -> None:
    for taxon in taxa:
        if taxon.parent != taxon.taxid and str(taxon.parent) in tree:
            tree.add_edge(str(taxon.parent), str(taxon.taxid))
        tree.add_node(str(taxon.taxid), name=taxon.name, rank=taxon.rank)


def _add_narrower(tree: "Tree", kb: Store, parent: int) -> None:
    code = Code.of(parent).narrowed()
    tree.add_node(str(code), name=kb.describe(code), rank=NARROWER_RANK)
    tree.add_edge(str(parent), str(code))
