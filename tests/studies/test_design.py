import random
from collections import Counter
from math import comb

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evaluation.importing.entry import Entry
from evaluation.models import Study
from evaluation.studies import sampling
from groundhog_common.errors import InputError
from tests.support import needs
from tests.support.studies import as_csv, join, make_study, outputs_csv, read_outputs


def spread(values):
    counts = Counter(values).values()
    return max(counts) - min(counts)


def test_the_sample_follows_the_seed_and_not_the_files_order():
    entries = read_outputs(outputs_csv(100)).usable()

    def keys(entries, seed):
        return [match.entry.key for match in sampling.choose_pairs(entries, 10, seed)]

    assert keys(entries, 1) == keys(entries[::-1], 1) != keys(entries, 2)


def test_a_sample_takes_one_item_from_each_dialogue_first():
    rows = [[n, n % 10, f"q{n}", "x", "y"] for n in range(50)]
    entries = read_outputs(as_csv([["id", "dialogue", "context", "a", "b"], *rows])).usable()
    assert len({match.entry.thread for match in sampling.choose_pairs(entries, 10, 0)}) == 10


@pytest.mark.parametrize("size", [30, 47, 200])
def test_several_systems_are_balanced(size):
    matches = sampling.choose_pairs(read_outputs(outputs_csv(20, "abcde")).usable(), size, 0)
    assert len({(match.entry.key, *match[1:]) for match in matches}) == size
    assert spread(match[1:] for match in matches) <= 1
    assert spread(system for match in matches for system in match[1:]) <= 2
    assert spread(match.entry.key for match in matches) <= 1


def test_59_systems_become_a_study_that_can_be_rated(db):
    study = make_study(content=needs.data("outputs/llmfao_responses.csv").read_bytes())
    assert (study.systems.count(), study.task_count) == (59, 2000)
    assert "52 empty replies, shown as empty and rated." in study.report
    pairs = list(study.tasks.filter(kind="main").values_list("a__system", "b__system"))
    assert spread(pairs) == 1
    assert spread(system for pair in pairs for system in pair) <= 4
    rater = join(study)
    for _ in range(10):
        rater.rate()
    study.refresh_from_db()
    assert study.places_filled == 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "../x"}, "cannot be the name"),
        ({"size": 0}, "from 1 to"),
        ({"ratings_per_pair": 0}, "ratings_per_pair"),
        ({"ratings_per_pair": 2, "percent_twice": 10}, "not both"),
        ({"systems": "abc", "stop_when_decided": True}, "two systems"),
        ({"items": 1, "check_every": 5}, "two or more dialogues"),
    ],
)
def test_a_refused_study_stores_nothing(db, options, message):
    with pytest.raises(InputError, match=message):
        make_study(**options)
    assert not Study.objects.exists()


def test_the_preview_shows_roles_the_first_pair_and_the_detectable_gap(admin):
    content = as_csv([["nr", "frage", "a", "b"], *([n, f"Frage {n}", "Ja", "Nein"] for n in range(250))])
    address = admin.post("/new-study/", {"uploads": SimpleUploadedFile("Mai.csv", content.encode())}).url
    assert "A guess: frage the context, nr the id." in admin.get(address).text
    form = {
        "name": "mai",
        "ratings_per_pair": 1,
        "percent_twice": 0,
        "seed": 0,
        "read:column:0:nr": "id",
        "read:column:0:frage": "context",
    }
    page = admin.post(address, form).text
    assert all(text in page for text in ("<b>250 pairs</b>", "<b>15 points</b>", "Being answered", "Nein"))
    assert not Study.objects.exists()
    assert admin.post(address, form | {"create": 1}).url == "/studies/mai/"


@pytest.mark.parametrize("most_on_an_item", [2, 3, 7])
def test_each_two_systems_get_the_item_that_was_used_longest_ago(most_on_an_item):
    generator, systems = random.Random(0), list("abcdefg")
    on_items = [generator.sample(systems, generator.randint(2, most_on_an_item)) for _ in range(40)]
    entries = [Entry(str(n), "", replies=dict.fromkeys(names, "")) for n, names in enumerate(on_items)]
    queue, used = list(entries), set()
    for entry, a, b in sampling.balanced(entries, systems):
        assert entry is next(e for e in queue if {a, b} <= e.replies.keys() and (e.key, a, b) not in used)
        used.add((entry.key, a, b))
        queue.append(queue.pop(queue.index(entry)))
    assert len(used) == sum(comb(len(names), 2) for names in on_items)


def test_choosing_pairs_among_many_systems_looks_at_each_item_a_few_times():
    looks = []

    class Replies(dict):
        def __contains__(self, system):
            looks.append(1)
            return super().__contains__(system)

    generator, systems = random.Random(0), [f"s{n:02}" for n in range(59)]
    drawn = (set(generator.choices(systems, range(1, 60), k=2)) for _ in range(6000))
    entries = [Entry(str(n), "", replies=Replies.fromkeys(names)) for n, names in enumerate(drawn) if len(names) == 2]
    assert len(list(sampling.balanced(entries, systems))) == len(entries)
    assert len(looks) < 2 * len(systems) * len(entries)
