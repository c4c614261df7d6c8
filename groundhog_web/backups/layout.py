"""What a backup holds."""

from typing import Any

FORMAT = 1
MANIFEST = "groundhog-backup.json"
FOLDERS = ("models", "parsers", "pretrained")
APPS = ("auth", "sessions", "groundhog_web", "modelzoo", "evaluation")
# Permissions are unused and made anew by migrations; a worker's row is only a heartbeat.
LEFT_OUT = ("auth.permission", "modelzoo.worker")


def tables(apps: Any) -> list[Any]:
    """`apps` is Django's registry, now or as it was at some migration."""
    models = apps.get_models(include_auto_created=True)
    return [model for model in models if model._meta.app_label in APPS and model._meta.label_lower not in LEFT_OUT]


def member_for(model: Any) -> str:
    return f"database/{model._meta.label_lower}.jsonl"
