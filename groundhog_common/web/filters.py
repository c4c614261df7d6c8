"""Template filters."""

from html import escape
from urllib.parse import urlencode

from django import template
from django.utils.safestring import SafeString, mark_safe

from groundhog_common.tables import Cell, Table
from groundhog_common.text import counted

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
