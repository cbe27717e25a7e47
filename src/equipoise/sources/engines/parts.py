"""The texts that make up a site's tables: its CSV files, and its other files' sheets as CSV."""

from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path

from equipoise.sources.contract import TableSpec
from equipoise.sources.engines.folders import is_foreign, is_parquet, is_workbook
from equipoise.sources.engines.foreign import filled_sheets, write_as_csv
from equipoise.sources.engines.layout import find_layout
from equipoise.sources.engines.text import TextFile
from equipoise.sources.names import snake
from equipoise.sources.settings import SourceSettings


def text_file(file: Path, spec: TableSpec, settings: SourceSettings) -> TextFile:
    encoding = settings.plain.for_file(file).encoding
    return TextFile(file, str(file), spec, find_layout(file, str(file), spec, encoding))


def text_parts(
    files: Mapping[str, Sequence[Path]],
    specs: Mapping[str, TableSpec],
    settings: SourceSettings,
    scratch: Path,
) -> tuple[list[TextFile], list[str]]:
    """The texts, and the sheets that belong to no table."""
    numbers, texts = count(), []

    def converted(file: Path, sheet: str | None, spec: TableSpec) -> TextFile:
        target = scratch / f"sheet-{next(numbers)}.csv"
        origin = str(file if sheet is None else file / sheet)
        write_as_csv(file, sheet, target)
        return TextFile(target, origin, spec, find_layout(target, origin, spec, "utf-8"))

    everything = dict.fromkeys(file for own in files.values() for file in own)
    books = {file: filled_sheets(file) for file in everything if is_workbook(file)}
    taken = {snake(name) for spec in specs.values() for name in (spec.name, *spec.other_names)}
    for spec, file in ((specs[name], file) for name, own in files.items() for file in own):
        if file in books:
            names = set(map(snake, (spec.name, *spec.other_names)))
            named = [sheet for sheet in books[file] if snake(sheet) in names]
            found = [converted(file, sheet, spec) for sheet in named]
            # A table may go on in further sheets, whose header then names its columns too.
            shares_book = sum(file in own for own in files.values()) > 1
            for sheet in books[file]:
                is_own = not shares_book or snake(sheet).startswith(tuple(names))
                if snake(sheet) not in taken and is_own:
                    text = converted(file, sheet, spec)
                    found += [text] * (2 * text.layout.known_columns > len(spec.columns))
            texts += found or [converted(file, books[file][0], spec)]
        elif is_foreign(file):
            texts.append(converted(file, None, spec))
        elif not is_parquet(file):
            texts.append(text_file(file, spec, settings))
    read = {text.origin for text in texts}
    unread = [file / sheet for file in books for sheet in books[file]]
    return texts, [f"{one.parent.name}, sheet {one.name}" for one in unread if str(one) not in read]
