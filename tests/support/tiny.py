"""Models with real architectures and random weights, small enough to train in a second."""

import json

from tests.support.needs import ROOT

SAMPLE = ROOT / "groundhog_web" / "samples" / "film_threads.jsonl"


def make_tokenizer():
    from tokenizers import ByteLevelBPETokenizer
    from transformers import BartTokenizer

    texts = [turn["text"] for line in SAMPLE.read_text().splitlines() for turn in json.loads(line)["turns"]]
    trained = ByteLevelBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    trained.train_from_iterator(texts, vocab_size=1200, special_tokens=special, show_progress=False)
    model = json.loads(trained.to_str())["model"]
    return BartTokenizer(vocab=model["vocab"], merges=[tuple(merge) for merge in model["merges"]])


def make_bart(folder):
    import torch
    from transformers import BartConfig, BartForConditionalGeneration

    tokenizer = make_tokenizer()
    sizes = {
        f"{part}_{size}": n
        for part in ("encoder", "decoder")
        for size, n in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 64))
    }
    torch.manual_seed(0)
    # Large weights make a reply depend on its input.
    model = BartForConditionalGeneration(BartConfig(vocab_size=len(tokenizer), d_model=32, init_std=0.5, **sizes))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def make_roberta(folder, labels=None):
    import torch
    from transformers import RobertaConfig, RobertaForSequenceClassification, RobertaModel

    tokenizer = make_tokenizer()
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    named = {"id2label": dict(enumerate(labels))} if labels else {}
    config = RobertaConfig(vocab_size=len(tokenizer), initializer_range=0.5, **sizes, **named)
    torch.manual_seed(0)
    (RobertaForSequenceClassification if labels else RobertaModel)(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def unlabelled_sample(file, count=96):
    records = [json.loads(line) for line in SAMPLE.read_text().splitlines()[-count:]]
    for record in records:
        record["grounding"] = ""
        record["turns"] = [
            {key: turn[key] for key in ("id", "speaker", "text", "reply_to")} for turn in record["turns"]
        ]
    file.write_text("\n".join(map(json.dumps, records)))
    return file
