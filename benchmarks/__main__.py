import os
import sys
from importlib import import_module

from modelzoo.nn.fast.tuning import PROCESS_VARIABLES

BENCHMARKS = {
    "training": "G5 training against the textbook form",
    "generation": "G5 generation against the textbook form",
    "ctranslate2": "BART generation against CTranslate2",
    "quality": "A trained model's loss and ROUGE-L in bf16 against fp32",
    "demo": "The time, memory and disk of the demo, and how much its replies differ",
    "memory": "The memory of any command, minute by minute",
    "annotators": "Rebuilds and scores the annotators",
    "importing": "Imports 62,500 dialogues, and times the admin's pages on them",
    "reading": "Time and memory of `study create` on large files",
    "rating": "Server CPU for each rating, by the size of the study",
    "load": "200 raters while a model trains",
    "crowd": "1,000 raters by the open link, while an admin reads results",
    "locks": "How long each admin action on 250,000 pairs holds the write lock",
    "storm": "1,000 kills of the server, while raters and an admin work",
    "results": "The results of 100,000 ratings and of 200 systems, the export and the zip",
    "statistics": "False positives and coverage, and finding the best, by simulation",
    "judging": "A hub model judges a study of real replies, beside real votes",
}
OF_MODELS = ("training", "generation", "ctranslate2", "quality", "annotators", "judging")

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in BENCHMARKS:
        sys.exit(
            "usage: ./run bench NAME [--help]\n\n" + "\n".join(f"  {n:<13}{text}" for n, text in BENCHMARKS.items())
        )
    if sys.argv[1] in OF_MODELS and not PROCESS_VARIABLES.keys() <= os.environ.keys():
        # As a job's process has them. The baselines gain from them too.
        os.execve(
            sys.executable, [sys.executable, "-m", "benchmarks", *sys.argv[1:]], PROCESS_VARIABLES | dict(os.environ)
        )
    name = sys.argv.pop(1)
    import_module(f"benchmarks.{'against_ctranslate2' if name == 'ctranslate2' else name}").main()
