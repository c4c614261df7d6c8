"""A study's whole pool of items and outputs. What raters see of one is filled in when a task first uses it."""

from django.db import models
from django.db.models import Q

from evaluation.display.texts import Scene
from evaluation.importing.content import Content, Conversation, transcript
from evaluation.models.studies import Study, System


class Item(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="items")
    key = models.TextField()
    dialogue = models.TextField()
    practice = models.BooleanField(default=False)  # written by the admin, and not of the pool
    answers = models.PositiveIntegerField()  # position of the turn being answered
    speaker = models.TextField(blank=True)
    title = models.TextField(blank=True)
    turns = models.JSONField()  # of Turn; none where the outputs are whole conversations
    grounding = models.TextField(blank=True)
    reference = models.TextField(blank=True, default="")
    tags = models.JSONField(default=dict)  # text by name
    blinded = models.JSONField(null=True)  # the Scene that raters see, where a name is hidden in it
    position = models.PositiveIntegerField(null=True)  # among those that a study that finds the best draws from

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "key"], condition=Q(practice=False), name="one_item_per_key")
        ]
        indexes = [
            models.Index(fields=["study", "position"], condition=Q(position__isnull=False), name="items_to_draw_from"),
            models.Index(fields=["study", "dialogue"], name="items_by_dialogue"),
        ]

    @property
    def exact(self) -> Scene:
        return Scene.from_dict({field: getattr(self, field) for field in Scene.__annotations__})

    @property
    def shown(self) -> Scene:
        return Scene.from_dict(self.blinded) if self.blinded else self.exact

    def show_as(self, scene: Scene) -> None:
        self.blinded = None if scene == self.exact else vars(scene)

    @property
    def answered_text(self) -> str:
        return self.exact.turns[self.answers].text if self.turns else ""

    @property
    def context(self) -> str:
        return transcript(self.exact.turns)


class Output(models.Model):
    """A reply, or a whole conversation. A conversation's `text` and `shown` are its transcript."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="outputs")
    # None where it was written for practice or a check.
    system = models.ForeignKey(System, models.CASCADE, null=True, related_name="outputs")
    text = models.TextField(blank=True)
    shown = models.TextField(blank=True)
    conversation = models.JSONField(null=True)
    shown_conversation = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "system"], name="one_output_per_item_and_system")]

    @classmethod
    def of(cls, content: Content, item: Item, system: System | None = None) -> "Output":
        if isinstance(content, Conversation):
            return cls(item=item, system=system, text=transcript(content.turns), conversation=vars(content))
        return cls(item=item, system=system, text=content)

    @property
    def content(self) -> Content:
        return Conversation.from_dict(self.conversation) if self.conversation else self.text

    @property
    def shown_content(self) -> Content:
        return Conversation.from_dict(self.shown_conversation) if self.shown_conversation else self.shown

    def show_as(self, content: Content) -> None:
        if isinstance(content, Conversation):
            self.shown, self.shown_conversation = transcript(content.turns), vars(content)
        else:
            self.shown = content
