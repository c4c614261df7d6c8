from dataclasses import replace

import numpy as np
import pytest

from modelzoo.dialogue import Example
from modelzoo.nn.swapping import Swap, donors, swap_inputs, with_labels_of
from modelzoo.nn.training import mean_loss
from modelzoo.progress import Progress
from modelzoo.scoring.input_use import input_use, model_table


def measured(checkpoint, examples):
    return {row["input"]: row for row in input_use(swap_inputs(checkpoint, examples, Progress()))["inputs"]}


def test_the_rise_is_the_loss_with_another_threads_input_less_the_loss_with_its_own(make, sample):
    checkpoint, some = make("G5", light=True), sample[:20]
    found, own = measured(checkpoint, some), [checkpoint.linearize(example) for example in some]
    tokens, loss = sum(len(one.target) for one in own), mean_loss(checkpoint, some)
    supplementary = checkpoint.model.setting.supplementary
    groups = {name: [name] for name in own[0].inputs} | {
        "all_supplementary": supplementary,
        "all_inputs": own[0].inputs,
    }
    assert list(found) == [*groups, "acts", "sentiment"]
    for name, inputs in groups.items():
        swapped = [
            replace(one, inputs=one.inputs | {key: own[donor].inputs[key] for key in inputs})
            for one, donor in zip(own, donors(some), strict=True)
        ]
        assert found[name]["rise"] == pytest.approx(checkpoint.model(swapped).item() / tokens - loss, abs=1e-4)
    assert all(row["changed"] and row["low"] < row["rise"] < row["high"] for row in found.values())


def test_no_example_gets_an_input_of_its_own_thread(sample):
    some = sample[:30]
    threads = [example.dialogue.thread for example in some]
    assert len(set(threads)) < len(some)
    assert all(threads[donor] != thread for thread, donor in zip(threads, donors(some), strict=True))


def test_an_ignored_input_costs_nothing_and_one_that_is_always_empty_has_no_figure(make, sample):
    checkpoint = make("G2", light=True)
    checkpoint.model.fusion.convolution.weight.data[:, checkpoint.model.fusion.offsets[2] :] = 0
    untitled = [Example(replace(example.dialogue, title=""), example.position) for example in sample[:12]]
    use = input_use(swap_inputs(checkpoint, untitled, Progress()))
    rows = {row[0].text: [cell.text for cell in row[1:]] for row in model_table(use).rows}
    assert rows["Title"] == ["–", "–", "–", "0"]
    assert rows["Grounding"][0] == "0.000" != rows["Main input"][0]


def test_one_thread_gives_no_measure(make, sample):
    own = [example for example in sample if example.dialogue.thread == sample[0].dialogue.thread]
    assert measured(make("B"), own) == measured(make("B"), []) == {}


def test_swapped_labels_leave_the_words_and_go_newest_first():
    assert with_labels_of((1, 50, 2, 51), (3, 60, 3, 61, 3, 62), {1, 2, 3}) == (2, 60, 1, 61, 2, 62)
    assert with_labels_of((50,), (3, 60), {3}) == (3, 60)


def test_the_interval_covers_the_truth_when_a_threads_targets_move_together():
    generator, covered = np.random.default_rng(0), 0
    for _ in range(600):
        swaps = []
        for thread in range(30):
            rate = generator.normal(0.2, 0.3)
            for tokens in generator.integers(5, 30, 3).tolist():
                swaps.append(Swap(str(thread), tokens, {"main": rate * tokens + generator.normal()}))
        (row,) = input_use(swaps)["inputs"]
        covered += row["low"] < 0.2 < row["high"]
    assert covered / 600 == pytest.approx(0.95, abs=0.025)
