"""Notes from a query on any database that SQLAlchemy reaches. Nothing is ever written to it."""

import os
import pickle
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from taxalink.support.errors import TaxalinkError
from taxalink.support.files import require
from taxalink.support.threads import cached_property

PASSWORD_VARIABLE = "TAXALINK_DB_PASSWORD"
is_url = re.compile(r"[a-z][a-z0-9_]+(\+\w+)?://").match

_QUOTED_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/""", re.DOTALL)
_ONE_SELECT = re.compile(r"[\s(]*(select|with)\b[^;]*[\s;]*", re.IGNORECASE)
_READ_ONLY = {"sqlite": "PRAGMA query_only = ON"} | dict.fromkeys(
    ("postgresql", "mysql", "mariadb", "oracle"), "SET TRANSACTION READ ONLY"
)
_BATCH = 500  # rows


class Query:
    """A query, which stands in for a file. Messages never show its URL, which may hold a secret.

    It is run once, since a record system changes between the passes of a run. The rows wait in a
    file that has no name, and that ends with the process.
    """

    stem = "note"

    def __init__(self, url: str, sql: str | None) -> None:
        if not sql:
            raise TaxalinkError("a database's URL needs --query, with a SELECT of the notes.")
        if not _ONE_SELECT.fullmatch(_QUOTED_OR_COMMENT.sub(" ", sql)):
            raise TaxalinkError("--query takes one SELECT statement, and nothing else.")
        self._url, self._sql = url, sql.strip().rstrip(";")

    def __str__(self) -> str:
        return "the query"

    @property
    def headings(self) -> list[str]:
        return self._result[0]

    def rows(self) -> Iterator[Sequence[object]]:
        _, file, offsets = self._result
        for offset in offsets:
            file.seek(offset)
            yield from pickle.load(file)

    @cached_property
    def _result(self) -> tuple[list[str], IO[bytes], list[int]]:
        from sqlalchemy import NullPool, create_engine, exc

        url, offsets = self._address(), []
        file = TemporaryFile()  # noqa: SIM115 (it lasts as long as this object)
        try:
            engine = create_engine(url, poolclass=NullPool, hide_parameters=True)
            with engine.connect() as connection:  # which ends by rolling back
                if statement := _READ_ONLY.get(engine.dialect.name):
                    connection.exec_driver_sql(statement)
                streaming = connection.execution_options(yield_per=_BATCH, no_parameters=True)
                result = streaming.exec_driver_sql(self._sql)
                for batch in result.partitions(_BATCH):
                    offsets.append(file.tell())
                    pickle.dump([tuple(map(_plain, row)) for row in batch], file)
                return list(map(str, result.keys())), file, offsets
        except ImportError as error:
            problem = f"its driver is missing. Install it: {error.name}."
        except exc.ArgumentError:
            problem = "SQLAlchemy knows no such kind of database, or no such URL for it."
        except exc.DBAPIError as error:
            problem = _explained(error, url, has_begun=bool(offsets))
        raise TaxalinkError(f"the database: {problem}")  # out here, so that nothing is chained

    def _address(self) -> Any:
        from sqlalchemy import exc, make_url

        url = None
        with suppress(exc.ArgumentError, ValueError):
            url = make_url(self._url)
        if not url or "@" in f"{url.host}{url.database if url.host else ''}":
            raise TaxalinkError(
                "the database's URL is not like postgresql://user@host/name. Put the password in "
                f"{PASSWORD_VARIABLE}."
            )
        if url.get_backend_name() == "sqlite":
            if "uri" not in url.query:
                require(Path(url.database or ""))  # or SQLite would create it
            return url
        return url.set(password=url.password or os.environ.get(PASSWORD_VARIABLE))


def _plain(value: object) -> object:
    return bytes(value) if isinstance(value, memoryview) else value


def _explained(error: Any, url: Any, *, has_begun: bool) -> str:
    """Return the driver's message, unless it may quote a row. Secrets are taken out."""
    from sqlalchemy import exc

    text = str(error.orig).strip().partition("\n")[0]
    is_about_a_row = has_begun or re.search("decod|convert|conversion", text, re.IGNORECASE)
    if is_about_a_row or not isinstance(error, exc.ProgrammingError | exc.OperationalError):
        return f"the query failed ({type(error.orig).__name__}). It may only read; try it there."
    for secret in filter(None, (url.password, *url.query.values())):
        text = text.replace(str(secret), "***")
    return text
