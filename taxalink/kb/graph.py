"""Parts of the taxonomy as networkx graphs. The whole of it is never held in memory."""

from collections.abc import Iterable

import networkx as nx

from taxalink.kb.store import KnowledgeBase


def joining_tree(kb: KnowledgeBase, taxids: Iterable[int]) -> "nx.DiGraph[int]":
    """The lineages of some taxa, with edges from parent to child and a name and rank on nodes."""
    tree: nx.DiGraph[int] = nx.DiGraph()
    for taxid in taxids:
        lineage = kb.lineage(taxid)
        tree.add_nodes_from((t.taxid, {"name": t.name, "rank": t.rank}) for t in lineage)
        nx.add_path(tree, [taxon.taxid for taxon in lineage])
    return tree


def draw_tree(tree: "nx.DiGraph[int]") -> str:
    """One line a taxon, indented only where lineages part."""
    labelled = tree.copy()
    for taxid, node in labelled.nodes(data=True):
        node["label"] = f"{node['name']} ({node['rank']}, {taxid})"
    lines = nx.generate_network_text(labelled, vertical_chains=True)
    return "\n".join(line for line in lines if line.endswith(")"))  # without the bare arrows
