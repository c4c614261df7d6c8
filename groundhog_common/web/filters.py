"""Template filters."""

from collections.abc import Sequence
from html import escape
from urllib.parse import urlencode

from django import template
from django.utils.html import conditional_escape
from django.utils.safestring import SafeString, mark_safe

from groundhog_common.tables import Cell, Table
from groundhog_common.text import counted
from groundhog_common.threads import ShownTurn

register = template.Library()


@register.filter("counted")
def counted_filter(number: int | None, nouns: str) -> str:
    """`nouns` is "turn", or with an irregular plural "reply,replies"."""
    return counted(number or 0, *nouns.split(","))


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    if seconds < 90:
        return f"{seconds:.0f} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 90 else f"{minutes // 60} h {minutes % 60} min"


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


@register.filter
def items(mapping: dict) -> list:
    """`mapping.items` in a template would find a user's key named "items" first."""
    return list(mapping.items())


@register.filter
def table_html(table: Table, pairs_url: str) -> SafeString:
    """Built here, since a template takes seconds over the 20,000 cells of a large study."""

    def cell_html(tag: str, place: int, cell: Cell) -> str:
        text = escape(cell.text)
        if cell.query and pairs_url:
            text = f'<a href="{escape(pairs_url)}?{escape(urlencode(cell.query))}">{text}</a>'
        return f"<{tag}{' class=n' if place >= table.text_columns else ''}>{text}</{tag}>"

    def row_html(tag: str, cells: list[Cell]) -> str:
        return f"<tr>{''.join(cell_html(tag, place, cell) for place, cell in enumerate(cells))}</tr>"

    head = row_html("th", [Cell(name) for name in table.header])
    return mark_safe(
        f"<table><thead>{head}</thead><tbody>{''.join(row_html('td', r) for r in table.rows)}</tbody></table>"
    )


@register.filter
def thread_html(turns: Sequence[ShownTurn], markdown: bool = False) -> SafeString:
    """Built here, since in a template it took a tenth of each rating's time."""

    def turn_html(turn: ShownTurn) -> str:
        marks = f" <span>replying to {turn.answers}</span>" if turn.answers else ""
        marks += ' <strong class="mark">Being answered</strong>' if turn.answered else ""
        return (
            f'<li class="turn colour-{turn.colour}{" answered" if turn.answered else ""}"><p class="byline">'
            f'<span class="number">{turn.number}</span> <bdi class="speaker">{escape(turn.speaker)}</bdi>{marks}</p>\n'
            f'<div class="{"prose" if markdown else "text"}" dir="auto">{conditional_escape(turn.text)}</div></li>\n'
        )

    return mark_safe(f'<ol class="turns">{"".join(map(turn_html, turns))}</ol>')
