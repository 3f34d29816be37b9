"""A results folder: JSON and Parquet files, each written whole or not at all."""

import base64
import errno
import json
import os
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from .graphs import Graphs, as_row
from .manifest import FORMAT, Record

LOCK, TEMPORARY = ".lock", ".writing-"


def _check_footer(table: pa.Table, footer: pq.FileMetaData) -> None:
    """Compare what a footer says twice, since only the pages have checksums."""
    if len(table) != footer.num_rows:
        raise pa.ArrowInvalid("rows are missing")
    schema = (footer.metadata or {}).get(b"ARROW:schema")
    if schema and pa.ipc.read_schema(pa.py_buffer(base64.b64decode(schema))) != table.schema:
        raise pa.ArrowInvalid("a column's name or type has changed")


class Folder:
    """The files of one study.

    While it runs, each finished task adds a file to `parts/`. At its end they are folded into the
    tables and removed. A trial may be in both for a while, with the same values.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().absolute()

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the folder, for one process at a time. A kill releases it."""
        self.path.mkdir(parents=True, exist_ok=True)
        names = [name for name in sorted(os.listdir(self.path)) if not name.startswith(".")]
        if names and not (self.path / "study.json").exists():
            raise FileExistsError(
                f"{self.path} holds {names[0]!r} and no study; use an empty or a new folder"
            )
        self.record()
        lock = FileLock(self.path / LOCK, fallback_to_soft=False)  # a kill would leave a soft one
        try:
            lock.acquire(timeout=1)
        except Timeout:
            print(f"Waiting for another process that is writing to {self.path}", file=sys.stderr)
            lock.acquire()
        except OSError as error:
            if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.ENOTSUP):
                raise
            raise OSError(
                f"the file system of {self.path} has no locks ({error.strerror}), so two studies "
                "could write to it at once. Use a folder on another disk, and copy it afterwards"
            ) from error
        try:
            for leftover in self.path.glob(f"{TEMPORARY}*"):
                leftover.unlink()
            yield
        finally:
            lock.release()

    def record(self) -> Record | None:
        """Give what `study.json` holds, if there is one."""
        file = self.path / "study.json"
        if not file.exists():
            return None
        try:
            record = json.loads(file.read_bytes())
            version = record["socialswarm_format"]
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{file} is not the record of a study ({error!r})") from None
        if version != FORMAT:
            raise ValueError(f"{file} has format {version}, and this socialswarm reads {FORMAT}")
        return record

    def write_record(self, record: Record) -> None:
        """Write `study.json`."""
        self._write_json("study.json", record)

    def write_graphs(self, graphs: Graphs) -> None:
        """Write `graphs.parquet`, if there are any."""
        if graphs:
            table = pa.Table.from_pandas(pd.DataFrame(graphs.values()), preserve_index=False)
            self._write_table("graphs.parquet", table)

    def write_part(self, table: pa.Table) -> None:
        """Add some finished trials."""
        (self.path / "parts").mkdir(exist_ok=True)
        self._write_table(f"parts/{uuid.uuid4().hex}.parquet", table)

    def write_failures(self, failures: list[dict[str, Any]], tried: Any) -> None:
        """Record these failures in place of any earlier ones of the trials `tried`."""
        earlier = self.failures()
        tried = set(tried.to_pylist()) if earlier else set()
        if failures := [f for f in earlier if f["trial_id"] not in tried] + failures:
            self._write_json("failures.json", failures)
        else:
            (self.path / "failures.json").unlink(missing_ok=True)

    def fold(self, names: Iterable[str], table: Callable[[str], pa.Table]) -> None:
        """Replace the parts with whole tables. A trial in the results is in the others already."""
        for name in names:
            self._write_table(f"{name}.parquet", table(name))
        for file in self.path.glob("parts/*.parquet"):
            file.unlink()
        with suppress(OSError):
            (self.path / "parts").rmdir()

    def parts(self) -> list[pa.Table]:
        """Read these before the tables, so that a study ending meanwhile loses nothing."""
        tables = []
        for file in sorted(self.path.glob("parts/*.parquet")):
            with suppress(FileNotFoundError):
                tables.append(self._read(file))
        return tables

    def table(self, name: str) -> pa.Table | None:
        """Read a table, if it is there."""
        file = self.path / f"{name}.parquet"
        return self._read(file) if file.exists() else None

    def graphs(self) -> Graphs:
        """Read the graphs."""
        table = self.table("graphs")
        if table is None and (self.path / "results.parquet").exists() and self._has_swarms():
            raise FileNotFoundError(f"{self.path / 'graphs.parquet'} is missing")
        rows = [] if table is None else table.to_pandas().to_dict("records")
        return {row["graph_id"]: as_row(row) for row in rows}

    def failures(self) -> list[dict[str, Any]]:
        """Read the trials that raised."""
        file = self.path / "failures.json"
        return json.loads(file.read_bytes()) if file.exists() else []

    def _has_swarms(self) -> bool:
        return any("graphs" in e for e in (self.record() or {}).get("algorithms", {}).values())

    @staticmethod
    def _read(file: Path) -> pa.Table:
        try:
            with pq.ParquetFile(file, page_checksum_verification=True) as parquet:
                table = parquet.read()
                _check_footer(table, parquet.metadata)
                return table
        except (FileNotFoundError, PermissionError):
            raise
        except (pa.ArrowException, OSError, ValueError) as error:
            lost = "it" if file.parent.name == "parts" else "the folder"
            raise ValueError(
                f"{file} is damaged ({error}). Restore it from a copy, or delete {lost} and run "
                "the study again"
            ) from None

    def _write_json(self, name: str, data: Any) -> None:
        self._write(name, lambda file: file.write(json.dumps(data, indent=1).encode()))

    def _write_table(self, name: str, table: pa.Table) -> None:
        # Dictionaries and statistics cost time, and gain nothing on columns of distinct floats.
        repeating = [field.name for field in table.schema if pa.types.is_string(field.type)]
        options = {"use_dictionary": repeating, "write_statistics": False}
        options["write_page_checksum"] = True
        self._write(name, lambda file: pq.write_table(table, file, **options))

    def _write(self, name: str, write: Callable[[Any], Any]) -> None:
        temporary = self.path / f"{TEMPORARY}{uuid.uuid4().hex}"
        try:
            with open(temporary, "wb") as file:
                write(file)
                file.flush()
                os.fsync(file.fileno())
            os.replace(temporary, self.path / name)
        finally:
            temporary.unlink(missing_ok=True)
