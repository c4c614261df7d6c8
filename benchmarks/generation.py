"""Generation, in replies a second, against stock transformers in the same precision."""

from functools import partial

from benchmarks import stock
from benchmarks.racing import Way, heading, options_of, race
from benchmarks.workload import make_examples, make_model, our_replies, with_replies_of
from modelzoo.nn.devices import best_device
from modelzoo.nn.hardware import DTYPES
from modelzoo.nn.inference import prepare

STOCK_BATCH = {"cpu": 8}  # a larger one pads more, and waits longer for its last reply


def main() -> None:
    options, device = options_of(__doc__, examples=32), best_device()
    for setting in options.settings:
        rounds = [make_examples(options.examples, setting, seed) for seed in range(options.rounds)]
        print(heading(f"{setting} in {options.precision}", rounds[0]))
        plain = make_model(setting).eval().to(DTYPES[options.precision])
        ways: dict[str, Way] = {
            "stock": partial(stock.replies, plain, size=STOCK_BATCH.get(device.type, 32)),
            "ours": partial(our_replies, prepare(make_model(setting), device, options.precision)),
        }
        race(ways, rounds, warming=with_replies_of(4, rounds[0][:2]))
    if options.authors:
        examples = make_examples(options.examples, "G5")
        one = with_replies_of(sum(len(example.target) for example in examples) // len(examples), examples[:1])
        way = partial(stock.replies, make_model("G5").eval(), size=1, to_caps=True)
        race({"G5 in the authors' form": way}, [one] * options.rounds, warming=with_replies_of(4, one))
