"""Times `study create` on large generated files, and reads its peak memory."""

import csv
import os
import random
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Font

from benchmarks.served import new_site, sentence
from modelzoo.nn.fast.tuning import PROCESS_VARIABLES

HEADER = ["id", "context", "baseline", "ours"]
GENERATOR = random.Random(0)


def short_row(number: int) -> list[object]:
    return [number, *(sentence(GENERATOR, words) for words in (3, 2, 2))]


def long_row(number: int, ending: str = "") -> list[object]:
    thread = f"Ann: {sentence(GENERATOR, 30)}\nBob: {sentence(GENERATOR, 30)}"
    return [number, thread, sentence(GENERATOR, 60) + (ending if number % 50 == 0 else ""), sentence(GENERATOR, 60)]


def write_csv(path: Path, megabytes: int, header: list[str], row: Callable[[int], list[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer, rows = csv.writer(file), 0
        writer.writerow(header)
        while file.tell() < megabytes * 10**6:
            writer.writerows(map(row, range(rows, rows + 100)))
            rows += 100


def write_workbook(path: Path) -> None:
    book = Workbook()
    sheet = book.worksheets[0]
    for number, row in enumerate([HEADER, *map(short_row, range(5000))], 1):
        sheet.append(row)
        sheet.cell(number, 16_384).font = Font(bold=True)
    book.save(path)


FILES: dict[str, Callable[[Path], object]] = {
    "tiny.csv": lambda path: path.write_text("id,context,a,b\n1,Why?,So,No\n"),
    "short-rows-10MB.csv": lambda path: write_csv(path, 10, HEADER, short_row),
    "long-rows-200MB.csv": lambda path: write_csv(path, 200, HEADER, long_row),
    "with-emoji-200MB.csv": lambda path: write_csv(path, 200, HEADER, lambda number: long_row(number, " 🙂")),
    "501-columns-190MB.csv": lambda path: write_csv(path, 190, [f"c{n}" for n in range(501)], lambda _: ["ab"] * 501),
    "styled-last-column.xlsx": write_workbook,
}


def timed(site: Any, name: str, *options: str) -> str:
    started = time.perf_counter()
    _, status, usage = os.wait4(site.start("study", "create", name, "--from", name, "--size", "250", *options).pid, 0)
    outcome = "refused in " if status else ""
    return f"{outcome}{time.perf_counter() - started:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"


def main() -> None:
    with new_site() as site:
        # A job's way to allocate memory is not a command's.
        site.env = {name: value for name, value in site.env.items() if name not in PROCESS_VARIABLES}
        site.run("study", "list")
        for name, write in FILES.items():
            write(site.folder / name)
            print(f"{name}: a dry run {timed(site, name, '--dry-run')}; opening {timed(site, name)}")
            (site.folder / name).unlink()
