import io
from pathlib import Path
from tempfile import TemporaryDirectory

import dendropy
import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from taxalink import Code, KnowledgeBase, TaxalinkError
from taxalink.kb import graph
from taxalink.kb.build import build


@settings(max_examples=25)
@given(st.lists(st.integers(0, 1000), min_size=1, max_size=15))
def test_queries_agree_with_networkx_on_random_trees(draws):
    parents = {taxid: 1 + draw % (taxid - 1) for taxid, draw in enumerate(draws, 2)}
    tree = nx.DiGraph((parent, taxid) for taxid, parent in parents.items())
    with TemporaryDirectory() as folder:
        rows = {1: 1, **parents}.items()
        Path(folder, "nodes.dmp").write_text(
            "".join(f"{t}\t|\t{p}\t|\tclade\t|\t\t|\t0\t|\n" for t, p in rows)
        )
        Path(folder, "names.dmp").write_text(
            "".join(f"{t}\t|\tT{t}\t|\t\t|\tscientific name\t|\n" for t in tree)
        )
        build(folder, Path(folder, "kb"), lexicon=False)
        with KnowledgeBase(Path(folder, "kb")) as kb:
            for (a, b), lowest in nx.all_pairs_lowest_common_ancestor(tree):
                assert kb.lca(a, b) == kb.lca(Code.of(a, b)) == Code.of(lowest)
                for low, high in ((a, b), (b, a)):
                    under = nx.has_path(tree, high, low)
                    assert kb.is_under(Code.of(low), Code.of(high)) == under
                    assert kb.is_under(Code.of(low).narrowed(), Code.of(high)) == under
            for taxid in tree:
                assert {child.taxid for child in kb.children(taxid)} == set(tree[taxid])


def test_a_subtree_as_graphml(kb):
    assert kb("export", "Insecta", "-o", "insects.graphml").status == 0
    tree = nx.read_graphml("insects.graphml")
    assert (len(tree), list(tree["900004"])) == (8, ["900005"])
    assert tree.nodes["50557"] == {"name": "Insecta", "rank": "hyperclass"}
    assert "562|H" in kb("export", 561).out
    shallow = kb("export", "1", "--depth", "1", "--format", "graphml").out
    assert list(nx.read_graphml(io.StringIO(shallow))) == ["1", "2", "2759"]


def test_a_joining_tree_as_newick_keeps_odd_names(cli, dump):
    odd = "O'Brien's (virus), type:1; [x]"
    (dump / "names.dmp").write_text((dump / "names.dmp").read_text().replace("Mayo", odd))
    build(dump, "kb.sqlite")
    result = cli("kb", "export", 900002, "900005|H", 5658, "--kb", "kb.sqlite")
    tree = dendropy.Tree.get(data=result.out, schema="newick")
    assert tree.seed_node.label == "Eukaryota"
    assert {leaf.taxon.label: leaf.annotations.get_value("code") for leaf in tree.leaf_nodes()} == {
        odd: "900002",
        "Phyllomorpha laciniata (narrower)": "900005|H",
        "Leishmania": "5658",
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("1 -o a.nwk", "has over 5 taxa"),
        ("2 -o a.png", "unknown extension"),
        ("2 -o a.tsv", "no tree"),
        ("-o kb.sqlite --format tsv", "this is a KB"),
    ],
)
def test_what_export_refuses(kb, refused, monkeypatch, arguments, message):
    monkeypatch.setattr(graph, "MOST_NODES", 5)
    assert message in refused("kb", "export", *arguments.split(), "--kb", "kb.sqlite")


def test_a_graph_takes_names_and_taxids_as_well_as_codes(core):
    by_code = graph.subtree(core, core["Serratia"])
    assert "615" in by_code
    assert list(graph.subtree(core, "Serratia")) == list(graph.subtree(core, 613)) == list(by_code)
    assert {"615", "562"} < set(graph.joining_tree(core, ["Serratia marcescens", 562]))
    assert list(graph.joining_tree(core, "Serratia")) == ["613"]
    for nothing in ([], "Xyzzy"):
        with pytest.raises(TaxalinkError):
            graph.joining_tree(core, nothing)
