"""The preferences as training data, in TRL's layout."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from django.core.cache import cache
from django.db.models import Count, Max, Q

from evaluation.display.leftovers import without_leftovers
from evaluation.display.texts import Scene
from evaluation.export.items import as_line
from evaluation.importing.content import Content, Conversation, plain_text, transcript
from evaluation.importing.speakers import MACHINES, PEOPLE, PROMPT, machines_among, may_be_prompt
from evaluation.models import Item, Ruling, Study, Task
from evaluation.questions.preference import Preference, direction
from evaluation.results.disagreements import HEARD, commonest
from evaluation.stats.records import A
from groundhog_common.errors import InputError
from groundhog_common.sampling import drawn_id
from groundhog_common.text import counted
from groundhog_common.turns import Turn
from groundhog_common.web.pacing import portions

FILE = "dpo.jsonl"
AT_A_TIME = 500
Message = dict[str, str]


def summary_of(study: Study) -> str:
    """Cached, for the results page."""
    rulings = Ruling.objects.filter(task__study=study).aggregate(Count("pk"), Max("at"))
    key = f"training:{study.pk}:{drawn_id(study.created_at, study.revision, rulings)}"
    return str(cache.get_or_set(key, lambda: Preferences(study).summary()))


class Pair(NamedTuple):
    task: int
    scene: Scene
    contents: list[Content]


class Preferences:
    """Each rated pair goes by the answer that most of its raters gave, or by the admin's where it was settled."""

    def __init__(self, study: Study) -> None:
        if study.rubric.lead_preference is None:
            raise InputError("Training data needs a preference between two outputs, and this study asks for none.")
        votes = defaultdict(list)
        for task, preference in study.assignments.filter(HEARD).values_list("task", "rating__preference"):
            votes[task].append(direction(preference))
        outcomes = {task: commonest(given) for task, given in votes.items()}
        if isinstance(study.rubric.primary_question, Preference):
            rulings = Ruling.objects.filter(task__study=study).values_list("task", "answer")
            outcomes |= {task: [answer] for task, answer in rulings if task in votes}
        self.winners = {task: found[0] for task, found in sorted(outcomes.items()) if found and found[0]}
        left_out = Counter(bool(found) for task, found in outcomes.items() if task not in self.winners)
        self.ties, self.split = left_out[True], left_out[False]
        # A context of one turn may be a system prompt alone.
        may_lack_it = Q(a__conversation__isnull=False) | Q(item__answers=0, item__turns__0__0=PROMPT)
        doubtful = [pk for pk in study.tasks.filter(may_lack_it).values_list("pk", flat=True) if pk in self.winners]
        apart = [pair.task for pair in pairs_of(doubtful) if not has_a_prompt(pair)]
        for task in apart:
            del self.winners[task]
        self.without_a_prompt = len(apart)

    def summary(self) -> str:
        apart = counted(self.without_a_prompt, "pair is", "pairs are")
        return (
            f"{counted(len(self.winners), 'pair has', 'pairs have')} a winner. Left out: {counted(self.ties, 'tie')}, "
            f"and {counted(self.split, 'pair')} on which raters were split."
        ) + (f" {apart} left out too, for having no opening in common." if self.without_a_prompt else "")

    def lines(self) -> Iterator[str]:
        """A trainer takes one layout for a whole file. It is that of messages if any pair is a chat."""
        as_messages = any(map(has_a_chat, portions(self.winners, most=AT_A_TIME)))
        for pair in pairs_of(self.winners):
            yield as_line((chat_record if as_messages else text_record)(pair, self.winners[pair.task]))


def pairs_of(tasks: Iterable[int]) -> Iterator[Pair]:
    for ids in portions(tasks, most=AT_A_TIME):
        rows = Task.objects.filter(pk__in=ids).order_by("pk")
        outputs = list(rows.values_list("pk", "item", "a__text", "a__conversation", "b__text", "b__conversation"))
        scenes = {item.pk: item.exact for item in Item.objects.filter(pk__in={row[1] for row in outputs})}
        for task, item, a, talk_a, b, talk_b in outputs:
            contents = [Conversation.from_dict(talk) if talk else text for text, talk in ((a, talk_a), (b, talk_b))]
            yield Pair(task, scenes[item], contents)


def has_a_chat(ids: list[int]) -> bool:
    tasks = Task.objects.filter(pk__in=ids)
    contexts = Item.objects.filter(pk__in=tasks.values("item")).values_list("turns", flat=True)
    speakers = {speaker.casefold() for turns in contexts for speaker, *_ in turns}
    return (
        bool(speakers & (PEOPLE | MACHINES | {PROMPT.casefold()}))
        or tasks.exclude(a__conversation__isnull=True).exists()
    )


def has_a_prompt(pair: Pair) -> bool:
    """TRL refuses one that is empty, or has a system message alone."""
    return any(message["role"] != "system" for message in chat_record(pair, A)["prompt"])


def up_to_the_answered(scene: Scene) -> tuple[Turn, ...]:
    """In a thread, a reply need not answer the last turn. A model would learn that it does."""
    return scene.turns[: scene.answers + 1]


def background(pair: Pair) -> list[str]:
    return [text for text in (pair.scene.title, pair.scene.grounding) if text]


def text_record(pair: Pair, winner: int) -> dict[str, Any]:
    scene = pair.scene
    speaker = scene.replying_speaker
    chosen, rejected = (without_leftovers(plain_text(content), speaker) for content in pair.contents[::winner])
    prompt = (
        "\n\n".join([*background(pair), transcript(up_to_the_answered(scene))])
        + "\n"
        + (f"{speaker}: " if speaker else "")
    )
    return {"prompt": prompt, "chosen": chosen, "rejected": rejected}


def chat_record(pair: Pair, winner: int) -> dict[str, Any]:
    """Of two conversations, the prompt is all that they have in common at their start."""
    scene, both = pair.scene, []
    for content in pair.contents[::winner]:
        if isinstance(content, Conversation):
            both.append(messages([*scene.turns, *content.turns], content.speaker))
        else:
            speaker = scene.replying_speaker or next(iter(machines_among([t.speaker for t in scene.turns])), None)
            reply = {"role": "assistant", "content": without_leftovers(content, speaker or "")}
            both.append([*messages(up_to_the_answered(scene), speaker), reply])
    chosen, rejected = both
    most = min(len(chosen), len(rejected)) - 1
    shared = next((place for place in range(most) if chosen[place] != rejected[place]), most)
    prompt = chosen[:shared]
    if background(pair):
        has_prompt = bool(prompt) and prompt[0]["role"] == "system"
        texts = [*([prompt[0]["content"]] if has_prompt else []), *background(pair)]
        prompt = [{"role": "system", "content": "\n\n".join(texts)}, *prompt[has_prompt:]]
    return {"prompt": prompt, "chosen": chosen[shared:], "rejected": rejected[shared:]}


def messages(turns: Sequence[Turn], assistant: str | None) -> list[Message]:
    """Where several people are the user, each keeps their name."""

    def role(speaker: str) -> str:
        if speaker == assistant:
            return "assistant"
        return "system" if may_be_prompt(speaker) else "tool" if speaker.casefold() == "tool" else "user"

    people = {turn.speaker for turn in turns if role(turn.speaker) == "user"}

    def content(turn: Turn) -> str:
        if turn.speaker == assistant:
            return without_leftovers(turn.text, turn.speaker)
        return transcript([turn]) if turn.speaker in people and len(people) > 1 else turn.text

    return [{"role": role(turn.speaker), "content": content(turn)} for turn in turns]
