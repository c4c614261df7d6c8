"""A forest plot's rows on a page."""

from urllib.parse import urlencode

from django import template

from evaluation.export.forest import ForestRow
from groundhog_common.text import counted

register = template.Library()


@register.filter
def across(share: float) -> str:
    """From -1 at the left to 1 at the right, with room for a dot at either end."""
    return f"{50 + 46 * share:.1f}%"


@register.filter
def in_numbers(row: ForestRow, reach: float) -> str:
    gap = "No estimate" if row.estimate is None else f"A gap of {row.estimate * reach:z.2f}"
    if row.low is not None and row.high is not None:
        gap += f", from {row.low * reach:z.2f} to {row.high * reach:z.2f}"
    return f"{gap}, on {counted(row.dialogues, 'dialogue')}"


@register.filter
def as_query(query: dict[str, str]) -> str:
    return urlencode(query)
