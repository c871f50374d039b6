import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import taxalink
from taxalink import labeling_function


def test_a_functions_prints_go_to_stderr_and_no_other_threads_do(capsys):
    inside, stdout = Barrier(3, timeout=30), sys.stdout

    @labeling_function("SPECIES")
    def talkative(doc, kb):
        inside.wait()
        print("debug")
        inside.wait()
        return []

    pipeline = taxalink.load(lfs=[talkative])
    with ThreadPoolExecutor(2) as pool:
        results = pool.map(pipeline.annotate, ["gato", "perro"])
        inside.wait()
        print("result")
        inside.wait()
        assert [len(mentions) for mentions in results] == [1, 1]
    out, err = capsys.readouterr()
    assert (out, err.count("debug"), sys.stdout) == ("result\n", 2, stdout)


def test_a_fork_while_a_thread_annotates_does_not_hang():
    program = """
import itertools, os, signal, threading, taxalink
pipeline = taxalink.load()
def work():
    for n in itertools.count():
        pipeline.annotate(" ".join(f"gato Vibrio z{chr(97 + n % 26)}{i}ensis" for i in range(50)))
threading.Thread(target=work, daemon=True).start()
for n in range(20):
    if not (child := os.fork()):
        signal.alarm(30)
        os._exit(len(pipeline.annotate("Una garrapata y Brucella zorbensis")) != 2)
    assert os.waitpid(child, 0)[1] == 0
os._exit(0)
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=200)
