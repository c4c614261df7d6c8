"""The paper's scores, by the packages that it used, and the usual ones beside them."""

import re
import sys
import warnings
from collections.abc import Sequence

import sacrebleu
from nltk.tokenize import NLTKWordTokenizer
from nltk.translate.bleu_score import sentence_bleu
from rouge import Rouge

from modelzoo.text.sentences import sentences

ROUGE = Rouge()
WORDS = NLTKWordTokenizer()
# Thai, Lao, Myanmar, Khmer, kana and Chinese characters. They are scored one by one, since no space parts their words.
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


def words(text: str) -> list[str]:
    return [word for sentence in sentences(text) for word in WORDS.tokenize(sentence)]


def paper_scores(reply: str, target: str) -> list[float]:
    """ROUGE-1, -2 and -L F1, BLEU-1, and the paper's BLEU-2, times 100. An empty reply scores zero."""
    # `rouge` recurses once for each word.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + len(reply.split()) + len(target.split())))
    # It splits at periods, and refuses a text that has nothing else.
    scorable = reply.strip(".") and target.strip(".")
    rouge = [score["f"] for score in ROUGE.get_scores(reply, target)[0].values()] if scorable else [0.0] * 3
    reference, hypothesis = [words(target)], words(reply)
    with warnings.catch_warnings(action="ignore"):  # NLTK warns about each reply with no matching bigram
        bleu = [sentence_bleu(reference, hypothesis, weights) for weights in ((1,), (1, 1))]
    return [100 * float(score) for score in (*rouge, *bleu)]


def reply_score(metric: str, reply: str, target: str) -> float:
    """`bleu` is sacreBLEU's smoothed one for a sentence. The others are the paper's."""
    reply, target = (UNSPACED.sub(r" \g<0> ", text) for text in (reply, target))
    if metric == "bleu":
        return sacrebleu.sentence_bleu(reply, [target]).score
    return paper_scores(reply, target)[("rouge-1", "rouge-2", "rouge-l", "bleu-1", "bleu-2").index(metric)]


def distinct(replies: Sequence[list[str]], size: int) -> float:
    grams = [tuple(reply[i : i + size]) for reply in replies for i in range(len(reply) - size + 1)]
    return len(set(grams)) / len(grams) if grams else 0.0


def set_scores(replies: Sequence[str], targets: Sequence[str]) -> list[float]:
    """Corpus sacreBLEU, and distinct-1 and -2 as percentages."""
    tokens = [words(reply.lower()) for reply in replies]
    return [sacrebleu.corpus_bleu(replies, [targets], force=True).score, *(100 * distinct(tokens, n) for n in (1, 2))]
